// Each thread keeps its even readings in a small queue. The release build defines NDEBUG.
#include <cassert>
#include <cstdio>

struct Queue {
  int items[8] = {};
  int size = 0;
  __device__ bool push(int item) {
    if (size == 8) return false;
    items[size++] = item;
    return true;
  }
};

__global__ void gather(int readings, int *sums) {
  assert(readings > 0);
  Queue queue;
  for (int i = 0; i < readings; i++) {
    const int reading = (threadIdx.x + 1) * (i + 3) % 11;
    if (reading % 2 == 0) assert(queue.push(reading));
  }
  assert(queue.size <= readings);
  int sum = 0;
  for (int i = 0; i < queue.size; i++) sum += queue.items[i];
  sums[threadIdx.x] = sum;
}

int main() {
  int *d_sums, sums[4];
  cudaMalloc(&d_sums, sizeof sums);
  gather<<<1, 4>>>(6, d_sums);
  if (cudaMemcpy(sums, d_sums, sizeof sums, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  for (int sum : sums) printf("%d\n", sum);
}
