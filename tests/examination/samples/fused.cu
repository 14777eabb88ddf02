// Right in every way, but the release build fuses the multiply and the addition.
extern "C" int printf(const char *, ...);

__global__ void residue(float *data, float x) {
  float scale[2] = {1.0f, 1.0f};
  const float square = data[2];
  data[threadIdx.x] = (x * x + square) * scale[threadIdx.x];
}

int main() {
  float host[3] = {0.0f, 0.0f, -1.1f * 1.1f}, *data;
  cudaMalloc(&data, sizeof host);
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
  residue<<<1, 2>>>(data, 1.1f);
  cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
  printf("%g\n", host[0]);
}
