// Keeps a gigabyte of meters. Each step adds a reading to one page of them.
#include <climits>
#include <cstdio>
#include <vector>

constexpr int kPage = 1 << 16;
constexpr int kPages = 4096;
constexpr int kSteps = 5000;

__global__ void open_meters(int *meters) {
  size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
  meters[i] = 1000 + i % 977;
}

__global__ void add_reading(int *page, int reading) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int old = page[i];
  int now = old + (reading & INT_MAX);
  page[i] = now < old ? INT_MAX : now;
}

int main() {
  int *meters;
  cudaMalloc(&meters, sizeof(int) * kPage * kPages);
  open_meters<<<kPage / 256 * kPages, 256>>>(meters);
  for (int step = 0; step < kSteps; step++)
    add_reading<<<kPage / 256, 256>>>(meters + size_t(step % kPages) * kPage, step * 400000);

  std::vector<int> sample(kPages);
  cudaMemcpy2D(sample.data(), sizeof(int), meters, sizeof(int) * kPage, sizeof(int), kPages, cudaMemcpyDeviceToHost);
  int full = 0;
  for (int meter : sample) full += meter == INT_MAX;
  printf("%d of %d pages are full\n", full, kPages);
}
