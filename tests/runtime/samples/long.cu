// Too long to emulate whole. The first kernel is sound, and the second races only in its last block.
#include <cstdio>

__global__ void churn(unsigned* data) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned value = i;
  for (int round = 0; round < 100; round++) value = value * 3 + (value >> 5);
  data[i] = value;
}

__global__ void mirror(unsigned* data) {
  __shared__ unsigned tile[64];
  unsigned* const own = data + blockIdx.x * 64;
  tile[threadIdx.x] = own[threadIdx.x] != 0 ? 1 : 2;
  if (blockIdx.x + 1 < gridDim.x) __syncthreads();
  own[threadIdx.x] = tile[63 - threadIdx.x];
}

int main() {
  constexpr int blocks = 100000;
  unsigned* data;
  cudaMalloc(&data, blocks * 64 * sizeof *data);
  for (int step = 0; step < 1000; step++) churn<<<blocks, 64>>>(data);
  mirror<<<blocks - 7, 64>>>(data);
  puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
