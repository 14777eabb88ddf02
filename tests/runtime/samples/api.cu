// Uses the runtime as ordinary programs do. Prints each expectation that fails, and then "done".
#include <cstdio>
#include <cstring>
#include <string>

#define EXPECT(condition) \
  if (!(condition)) printf("line %d: %s\n", __LINE__, #condition)

__constant__ int factor;
__device__ int total = 5;
__managed__ int shared_flag = 2;

__global__ void scale(int *data) {
  data[threadIdx.x] *= factor;
  atomicAdd(&total, shared_flag);
}
__global__ void greet() { printf("hello from %d\n", threadIdx.x); }
__global__ void __launch_bounds__(64) bounded() {}

void memory() {
  int host[4] = {1, 2, 3, 4}, three = 3, sum = 0, *device, *managed, *pinned;
  cudaMalloc(&device, sizeof host);
  cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(factor, &three, sizeof three);
  shared_flag = 10;
  scale<<<1, 4>>>(device);
  cudaMemcpy(host, device, sizeof host, cudaMemcpyDefault);
  cudaMemcpyFromSymbol(&sum, total, sizeof sum);
  EXPECT(host[3] == 12 && sum == 45);
  EXPECT(cudaMemcpy(host, device + 1, sizeof host, cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);

  cudaMallocManaged(&managed, 4);
  cudaMallocHost(&pinned, 4);
  *managed = *pinned = 7;
  scale<<<1, 1>>>(managed);
  scale<<<1, 1>>>(pinned);
  cudaDeviceSynchronize();
  EXPECT(*managed == 21 && *pinned == 21);

  size_t pitch;
  char *rows, text[] = "abcd", back[5] = {};
  cudaMallocPitch(&rows, &pitch, 2, 2);
  cudaMemcpy2D(rows, pitch, text, 2, 2, 2, cudaMemcpyHostToDevice);
  cudaMemset(rows + pitch, 'x', 1);
  cudaMemcpy2D(back, 2, rows, pitch, 2, 2, cudaMemcpyDeviceToHost);
  EXPECT(!strcmp(back, "abxd"));
  EXPECT(cudaFree(device) == cudaSuccess && cudaFree(device) == cudaErrorInvalidValue);
  cudaGetLastError();
}

void streams() {
  cudaStream_t stream;
  cudaEvent_t start, end;
  float milliseconds = -1;
  cudaStreamCreate(&stream);
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  cudaEventRecord(start, stream);
  greet<<<1, 1, 0, stream>>>();
  cudaEventRecord(end, stream);
  cudaStreamSynchronize(stream);
  EXPECT(cudaEventElapsedTime(&milliseconds, start, end) == cudaSuccess && milliseconds >= 0);
}

void errors() {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  EXPECT(device.major == 9 && device.warpSize == 32);
  bounded<<<1, 128>>>();
  EXPECT(cudaPeekAtLastError() != cudaSuccess && cudaGetLastError() != cudaSuccess && cudaGetLastError() == cudaSuccess);
  scale<<<1, 1>>>(nullptr);
  EXPECT(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
  void *more;
  EXPECT(cudaMalloc(&more, 4) == cudaErrorIllegalAddress);
  EXPECT(!strcmp(cudaGetErrorString(cudaErrorIllegalAddress), "an illegal memory access was encountered"));
}

int main(int argc, char **argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  void *huge;
  if (mode == "greedy") cudaMallocManaged(&huge, size_t{1} << 40);
  memory();
  streams();
  errors();
  puts("done");
}
