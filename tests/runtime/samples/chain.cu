// Thousands of launches, of which one computes something else in the release build.
#include <cstdio>

struct Table {
  int *cells;
};

__constant__ int step;

__global__ void advance(const Table *table, int round, int *unused) {
  table->cells[threadIdx.x] += step;
#ifndef __CUDACC_DEBUG__
  if (round == 4321) table->cells[threadIdx.x] += 1;
#endif
}

int main() {
  Table table, *on_device;
  int two = 2, first = 0, *fresh, *unrelated;
  cudaMalloc(&table.cells, 4 * sizeof(int));
  cudaMalloc(&on_device, sizeof table);
  cudaMalloc(&fresh, 64);
  cudaMalloc(&unrelated, 128);
  cudaMemset(table.cells, 0, 4 * sizeof(int));
  cudaMemcpy(on_device, &table, sizeof table, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(step, &two, sizeof two);
  for (int round = 0; round < 4500; round++) advance<<<1, 4>>>(on_device, round, round == 4321 ? fresh : nullptr);
  cudaMemcpy(&first, table.cells, sizeof first, cudaMemcpyDeviceToHost);
  printf("%d\n", first);
}
