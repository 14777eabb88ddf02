// Finds the 64-bit counters, kept as two words, that their next step would overflow.
#include <cstdio>
#include <vector>

struct Wide {
  unsigned low, high;
};

__device__ Wide scaled(Wide value, unsigned factor) {
  Wide product;
  asm("mul.lo.u32 %0, %2, %4; mul.hi.u32 %1, %2, %4; mad.lo.u32 %1, %3, %4, %1;"
      : "=r"(product.low), "=r"(product.high)
      : "r"(value.low), "r"(value.high), "r"(factor));
  return product;
}

__device__ bool sum_overflows(Wide a, Wide b) {
  unsigned low, high, carry;
  asm("add.cc.u32 %0, %1, %2;" : "=r"(low) : "r"(a.low), "r"(b.low));
  asm("addc.cc.u32 %0, %1, %2;" : "=r"(high) : "r"(a.high), "r"(b.high));
  asm("addc.u32 %0, 0, 0;" : "=r"(carry));
  return carry != 0;
}

__global__ void find_full(const Wide *counters, Wide step, int *full) {
  full[threadIdx.x] = sum_overflows(counters[threadIdx.x], scaled(step, threadIdx.x));
}

int main() {
  const int count = 64;
  std::vector<Wide> counters(count);
  for (unsigned i = 0; i < count; i++) counters[i] = {i * 2654435761u, ~0u - i * i / 4};
  Wide *d_counters;
  int *d_full, full[count];
  cudaMalloc(&d_counters, count * sizeof(Wide));
  cudaMalloc(&d_full, sizeof full);
  cudaMemcpy(d_counters, counters.data(), count * sizeof(Wide), cudaMemcpyHostToDevice);
  find_full<<<1, count>>>(d_counters, Wide{0x90000000u, 7}, d_full);
  if (cudaMemcpy(full, d_full, sizeof full, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  for (int i = 0; i < count; i++) putchar(full[i] ? '#' : '.');
  puts("");
}
