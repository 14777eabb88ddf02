// Sums rows of unequal length. Each warp takes one row, a tile at a time.
#include <cstdio>
#include <vector>

constexpr int kRows = 2;
constexpr int kTile = 32;

__global__ void sum_rows(const int *values, const int *starts, int *sums) {
  __shared__ int tile[kRows][kTile];
  const int row = threadIdx.y, lane = threadIdx.x;
  int sum = 0;
  for (int at = starts[row]; at < starts[row + 1]; at += kTile) {
    tile[row][lane] = values[at + lane];
    __syncthreads();
    if (lane == 0)
      for (int i = 0; i < kTile; i++) sum += tile[row][i];
    __syncwarp();
  }
  __syncthreads();
  if (lane == 0) sums[row] = sum;
}

int main() {
  const std::vector<int> starts = {0, 3 * kTile, 4 * kTile};
  std::vector<int> values(starts.back());
  for (size_t i = 0; i < values.size(); i++) values[i] = i * 37 % 101;
  int *d_values, *d_starts, *d_sums, sums[kRows];
  cudaMalloc(&d_values, values.size() * sizeof(int));
  cudaMalloc(&d_starts, starts.size() * sizeof(int));
  cudaMalloc(&d_sums, sizeof sums);
  cudaMemcpy(d_values, values.data(), values.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpy(d_starts, starts.data(), starts.size() * sizeof(int), cudaMemcpyHostToDevice);
  sum_rows<<<1, dim3(kTile, kRows)>>>(d_values, d_starts, d_sums);
  if (cudaMemcpy(sums, d_sums, sizeof sums, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  for (int row = 0; row < kRows; row++) printf("row %d: %d\n", row, sums[row]);
}
