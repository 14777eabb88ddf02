// The distance from each spring to the sea, along a network of rivers.
#include <cstdio>
#include <vector>

struct Reach {
  int downstream;  // -1 at the sea.
  int length;
};

__device__ int to_sea(const Reach *reaches, int at) {
  if (at < 0) return 0;
  const Reach reach = reaches[at];
  return reach.length + to_sea(reaches, reach.downstream);
}

__global__ void measure(const Reach *reaches, int count, int *distances) {
  const int spring = count - 1 - 7 * threadIdx.x;
  distances[threadIdx.x] = to_sea(reaches, spring);
}

int main() {
  const int count = 300, springs = 32;
  std::vector<Reach> reaches(count);
  for (int i = 0; i < count; i++) reaches[i] = {i - 1, 1 + i % 5};
  Reach *d_reaches;
  int *d_distances, distances[springs];
  cudaMalloc(&d_reaches, count * sizeof(Reach));
  cudaMalloc(&d_distances, sizeof distances);
  cudaMemcpy(d_reaches, reaches.data(), count * sizeof(Reach), cudaMemcpyHostToDevice);
  measure<<<1, springs>>>(d_reaches, count, d_distances);
  const cudaError_t status = cudaMemcpy(distances, d_distances, sizeof distances, cudaMemcpyDeviceToHost);
  if (status != cudaSuccess) {
    printf("%s\n", cudaGetErrorString(status));
    return 1;
  }
  for (int i = 0; i < springs; i += 8) printf("spring %2d: %d km\n", i, distances[i]);
}
