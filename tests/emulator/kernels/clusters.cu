// Blocks of a cluster read and change each other's shared memory, directly, by st.async and by copies.
// gpu da4e6a65ca0d834a blocks=8; threads=32; input=u32*64; output=8192; BLOCKS=<2|4>
__device__ unsigned at(const void* p) { return __cvta_generic_to_shared(p); }
__device__ void meet() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }
__device__ unsigned in_block(const void* p, unsigned rank) {
  unsigned address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(at(p)), "r"(rank));
  return address;
}

extern "C" __global__ void __cluster_dims__(${BLOCKS}) k(const unsigned* input, unsigned* output) {
  __shared__ alignas(16) unsigned own[32], stored[64], added[32], copied[32], shared_by_all[32];
  __shared__ unsigned long long barrier;
  const unsigned t = threadIdx.x, rank = __clusterRelativeBlockRank(), next = (rank + 1) % __clusterSizeInBlocks();
  output += 256 * blockIdx.x + t;
  own[t] = 100 * blockIdx.x + t;
  added[t] = 7;
  if (t == 0) asm volatile("mbarrier.init.shared.b64 [%0], 2;" ::"r"(at(&barrier)) : "memory");
  asm volatile("fence.mbarrier_init.release.cluster; fence.proxy.async;" ::: "memory");
  meet();
  unsigned* const remote = (unsigned*)__cluster_map_shared_rank(own, next);
  output[0] = remote[31 - t];
  output[32] = __cluster_query_shared_rank(remote) + 10 * __isClusterShared(remote) + 100 * __isShared(remote) +
               1000 * __clusterIdx().x + 10000 * __clusterGridDimInClusters().x + 100000 * __clusterRelativeBlockIdx().x +
               1000000 * __clusterDim().x + 10000000 * __clusterDimIsSpecified();
  const unsigned signal = in_block(&barrier, next);
  asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.b32 [%0], {%1, %2}, [%3];" ::"r"(
                   in_block(stored + 2 * t, next)), "r"(own[t]), "r"(rank), "r"(signal) : "memory");
  asm volatile("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0], %1, [%2];" ::"r"(
                   in_block(added + t / 2, next)), "r"(own[t]), "r"(signal) : "memory");
  if (t == 0) {
    asm volatile("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], 128, [%2];"
                 "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%2];" ::"r"(in_block(copied, next)),
                 "r"(at(own)), "r"(signal) : "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 640;" ::"r"(at(&barrier)) : "memory");
  }
  if (t == 0 && rank == 1) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
                 " [%0], [%1], 128, [%2], %3;" ::"r"(at(shared_by_all)), "l"(input), "r"(at(&barrier)),
                 "h"((unsigned short)((1 << ${BLOCKS}) - 1)) : "memory");
  }
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%0], 0; @!p bra again; }"
               ::"r"(at(&barrier)) : "memory");
  output[64] = stored[t] + stored[32 + t];
  output[96] = added[t];
  output[128] = copied[t];
  output[160] = shared_by_all[t];
  meet();
  atomicAdd(remote + t / 4, t);
  meet();
  output[192] = own[t];
}
