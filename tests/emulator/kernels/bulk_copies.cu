// A bulk copy into shared memory, one back, and one that reduces into that.
// gpu 68024f2a269f93ee threads=32; input=u32*512; output=1024; REDUCE=<add|min|max|inc|dec>.u32
// gpu 5a9c4bbd2d6528df threads=32; input=u32*512; output=1024; REDUCE=<min.s32|max.s64|add.u64|and.b32|or.b64|xor.b32>
// gpu e3637eb5c3fba96a threads=32; input=f32*512; output=1024; REDUCE=add.f32
// gpu 07247aaa165f990c threads=32; input=f64*256; output=1024; REDUCE=add.f64
// gpu 62e02527cf053b88 threads=32; input=f16*1024; output=1024; REDUCE=add.noftz.<f16|bf16>
__device__ unsigned at(const void* p) { return __cvta_generic_to_shared(p); }

extern "C" __global__ void k(const char* input, char* output) {
  __shared__ alignas(16) char tile[2048];
  __shared__ unsigned long long barrier;
  unsigned elected;
  asm volatile("{ .reg .pred p; elect.sync _|p, -1; selp.u32 %0, 1, 0, p; }" : "=r"(elected));
  if (!elected) return;
  asm volatile(R"({ .reg .pred p;
      mbarrier.init.shared.b64 [%1], 1;
      fence.proxy.async;
      mbarrier.arrive.expect_tx.shared.b64 _, [%1], 2048;
      cp.async.bulk.prefetch.L2.global [%2], 2048;
      cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%2+1024], 1024, [%1];
      cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0+1024], [%2], 1024, [%1];
      again: mbarrier.try_wait.parity.shared.b64 p, [%1], 0; @!p bra again;
      cp.async.bulk.global.shared::cta.bulk_group [%3], [%0], 1024;
      cp.async.bulk.commit_group;
      cp.async.bulk.wait_group 0;
      cp.reduce.async.bulk.global.shared::cta.bulk_group.${REDUCE} [%3+16], [%0+1024], 992;
      cp.async.bulk.commit_group;
      cp.async.bulk.wait_group.read 0; })" ::"r"(at(tile)), "r"(at(&barrier)), "l"(input), "l"(output) : "memory");
}
