// $ nvcc -g -G -O0 -arch=sm_90 repro.cu -o debug && ./debug
//   no error
//   (exit 0)
// $ nvcc -O3 -arch=sm_90 repro.cu -o release && ./release
//   no error
//   (exit 0)
//
// Bug in the program: a race in shared memory at race.cu:5.
// Reduced by cushrink with nvcc 13.0.88 on its PTX emulator.

#include <cstdio>
__global__ void mirror(int *out) {
  __shared__ int tile;
  tile = 0;
  out[threadIdx.x] = tile;
}
int main() {
  int *out;
  cudaMallocManaged(&out, 8);
  mirror<<<1, 2>>>(out);
  cudaDeviceSynchronize();
  puts(cudaGetErrorString(cudaGetLastError()));
}
