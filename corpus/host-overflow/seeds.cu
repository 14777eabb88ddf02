// Seeds each thread from a count that the host works out.
#include <cstdio>

__global__ void scatter(int seed, int *slots) { slots[threadIdx.x] = (seed + threadIdx.x * 13u) % 100u; }

int strides(int size) {
  int count = 0;
  for (int step = size; step > 0 && count < 40; step += size) count++;
  return count;
}

int main(int argc, char **) {
  int *d_slots, slots[4];
  cudaMalloc(&d_slots, sizeof slots);
  scatter<<<1, 4>>>(strides(argc * 100000000), d_slots);
  if (cudaMemcpy(slots, d_slots, sizeof slots, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  for (int slot : slots) printf("%d\n", slot);
}
