// Stack space whose size differs between lanes, taken in a loop and in a callee.
// gpu a2e730a2fb1befd3 threads=32; input=u32*32; output=128

// NVRTC has no alloca().
__device__ __forceinline__ void* take_stack(unsigned long long bytes) {
  void* pointer;
  asm volatile("alloca.u64 %0, %1, 16; cvta.local.u64 %0, %0;" : "=l"(pointer) : "l"(bytes));
  return pointer;
}

__device__ __noinline__ unsigned sum_of_multiples(unsigned seed, int count) {
  auto* values = static_cast<volatile unsigned*>(take_stack(4 * count));
  for (int i = 0; i < count; ++i) values[i] = seed * i;
  unsigned sum = 0;
  for (int i = 0; i < count; ++i) sum += values[i];
  return sum;
}

extern "C" __global__ void k(const unsigned* input, unsigned* output) {
  const unsigned seed = input[threadIdx.x];
  volatile unsigned* kept[3];
  for (int round = 0; round < 3; ++round) {
    const int count = 1 + (seed >> 4 * round) % 7;
    kept[round] = static_cast<unsigned*>(take_stack(4 * count));
    for (int i = 0; i < count; ++i) kept[round][i] = sum_of_multiples(seed + i, count + round);
  }
  output[threadIdx.x] = *kept[0] ^ *kept[1] * 3 ^ *kept[2] * 5;
}
