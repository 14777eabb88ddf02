// cp.async with its zero fill, and each way of waiting for it.
// gpu b82a740396657063 threads=64; input=u32*512; output=2048; FORM=<ca|cg>; SIZE=16; WAIT=<0|1|2>
// gpu 9bf561d06a1a61b9 threads=64; input=u32*512; output=2048; FORM=ca; SIZE=<4|8>; WAIT=0
__device__ unsigned at(const void* p) { return __cvta_generic_to_shared(p); }

extern "C" __global__ void k(const char* input, unsigned* output) {
  __shared__ alignas(16) unsigned tile[512];
  __shared__ unsigned long long barrier;
  const unsigned t = threadIdx.x;
  for (unsigned i = t; i < 512; i += 64) tile[i] = i;
  if (t == 0) asm volatile("mbarrier.init.shared.b64 [%0], 64;" ::"r"(at(&barrier)) : "memory");
  __syncthreads();
  asm volatile("cp.async.${FORM}.shared.global [%0], [%1], ${SIZE}, %2;" ::"r"(at(tile + 4 * t)),
               "l"(input + 16 * (63 - t)), "r"(t % (${SIZE} + 1)) : "memory");
  asm volatile("cp.async.commit_group;");
  asm volatile("{ .reg .pred p; setp.eq.u32 p, %2, 0; cp.async.${FORM}.shared.global.L2::128B [%0+1024], [%1+1024], ${SIZE}, p; }"
               ::"r"(at(tile + 4 * t)), "l"(input + 16 * t), "r"(t % 3) : "memory");
  if (${WAIT} == 0) {
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
  } else if (${WAIT} == 1) {
    asm volatile("cp.async.commit_group; cp.async.wait_group 1;" ::: "memory");
    tile[4 * t] += 1;
    asm volatile("cp.async.wait_group 0;" ::: "memory");
    __syncthreads();
  } else {
    asm volatile("{ .reg .pred p; cp.async.mbarrier.arrive.noinc.shared.b64 [%0];"
                 "again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra again; }" ::"r"(at(&barrier)) : "memory");
  }
  for (unsigned i = t; i < 512; i += 64) output[i] = tile[i];
}
