// $ nvcc -g -G -O0 -arch=sm_90 repro.cu -o debug && ./debug
// $ nvcc -O3 -arch=sm_90 repro.cu -o release && ./release
//
// Bug in the program: a race in shared memory at race.cu:5.
// Reduced by cushrink with nvcc 13.0.88 on its PTX emulator.

#include <cstdio>
__global__ void mirror(const int *in, int *out) {
  __shared__ int tile[64];
  int doubled = 2 * in[threadIdx.x];
  tile[threadIdx.x] = doubled + 1;
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
int main() {
  int *in, *out;
  cudaMallocManaged(&in, 256);
  cudaMallocManaged(&out, 256);
  for (int i = 0; i < 64; i++) in[i] = i;
  mirror<<<1, 64>>>(in, out);
  cudaDeviceSynchronize();
  printf("%d\n", out[0]);
}
