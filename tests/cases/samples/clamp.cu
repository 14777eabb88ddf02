#include <cstdio>
__global__ void fill(int *values) { values[threadIdx.x] = threadIdx.x * 3 - 20; }
__global__ void clamp(const int *values, int *out, int floor) {
  int value = values[threadIdx.x];
  int scaled = value * 5 + 1;
  int clamped = max(scaled, floor);
  out[threadIdx.x] = clamped ^ 8;
}
int main() {
  int *values, *out;
  cudaMallocManaged(&values, 128);
  cudaMallocManaged(&out, 128);
  fill<<<1, 32>>>(values);
  clamp<<<1, 32>>>(values, out, 2);
  cudaDeviceSynchronize();
  printf("%d %d\n", out[0], out[31]);
}
