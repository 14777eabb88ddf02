// A box of a tensor of 64 by 9 by 3 elements goes to shared memory, and from there to a second tensor. The output has
// the shared memory and then that tensor. The kernel makes its tensor maps itself.
// gpu 7ea872014d2aec0a threads=32; input=u32*2048; output=12288; TYPE=2; BYTES=4; WIDTH=<4|12|64>; SWIZZLE=0; X=<0|-4|60>; Y=<-1|6>; STEP=1; FILL=0; STORE=async.bulk.tensor.3d
// gpu 52f2154997bcf19b threads=32; input=u32*2048; output=12288; TYPE=1; BYTES=2; WIDTH=16; SWIZZLE=<1|2|3>; X=56; Y=1; STEP=1; FILL=0; STORE=async.bulk.tensor.3d
// gpu 8c7967fa253ffb34 threads=32; input=u32*2048; output=12288; TYPE=2; BYTES=4; WIDTH=32; SWIZZLE=3; X=<8|48>; Y=2; STEP=<1|2|3>; FILL=0; STORE=async.bulk.tensor.3d
// gpu f91b711f3705ee9e threads=32; input=u32*2048; output=12288; TYPE=0; BYTES=1; WIDTH=64; SWIZZLE=2; X=16; Y=0; STEP=1; FILL=0; STORE=async.bulk.tensor.3d
// gpu 08ee8d59280da44e threads=32; input=f32*2048; output=12288; TYPE=<7|8|11|12>; BYTES=4; WIDTH=64; SWIZZLE=0; X=4; Y=2; STEP=1; FILL=1; STORE=async.bulk.tensor.3d
// gpu 4b27cbbd1f2b663d threads=32; input=f16*4096; output=12288; TYPE=<6|10>; BYTES=2; WIDTH=32; SWIZZLE=0; X=48; Y=2; STEP=1; FILL=1; STORE=async.bulk.tensor.3d
// gpu fad01149a0f1525f threads=32; input=f32*2048; output=12288; TYPE=<2|7|8>; BYTES=4; WIDTH=64; SWIZZLE=0; X=0; Y=0; STEP=1; FILL=0; STORE=reduce.async.bulk.tensor.3d.add
__device__ unsigned at(const void* p) { return __cvta_generic_to_shared(p); }
__device__ __align__(128) char maps[2][128];

#define SET(field, value) \
  asm volatile("tensormap.replace.tile." field ".shared::cta.b1024.b32 [%0], " value ";" ::"r"(at(draft)) : "memory")

__device__ void make_map(char* map, unsigned* draft, const void* tensor) {
  draft[threadIdx.x] = 0;
  __syncwarp();
  if (threadIdx.x == 0) {
    asm volatile("tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%0], %1;"
                 "tensormap.replace.tile.global_stride.shared::cta.b1024.b64 [%0], 0, %2;"
                 "tensormap.replace.tile.global_stride.shared::cta.b1024.b64 [%0], 1, %3;" ::"r"(at(draft)),
                 "l"(tensor), "l"(64ll * ${BYTES}), "l"(640ll * ${BYTES}) : "memory");
    SET("rank", "2");
    SET("global_dim", "0, 64"); SET("global_dim", "1, 9"); SET("global_dim", "2, 3");
    SET("box_dim", "0, ${WIDTH}"); SET("box_dim", "1, 8"); SET("box_dim", "2, 2");
    SET("element_stride", "0, 1"); SET("element_stride", "1, ${STEP}"); SET("element_stride", "2, 1");
    SET("elemtype", "${TYPE}"); SET("interleave_layout", "0"); SET("swizzle_mode", "${SWIZZLE}"); SET("fill_mode", "${FILL}");
  }
  __syncwarp();
  asm volatile("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;"
               "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map), "r"(at(draft)) : "memory");
  __syncwarp();
}

extern "C" __global__ void k(const unsigned* input, unsigned* output) {
  __shared__ alignas(1024) unsigned tile[1024];
  __shared__ alignas(128) unsigned draft[32];
  __shared__ unsigned long long barrier;
  make_map(maps[0], draft, input);
  make_map(maps[1], draft, output + 1024);
  for (int i = threadIdx.x; i < 1024; i += 32) tile[i] = 0x55555555, output[1024 + i] = input[2047 - i];
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(at(&barrier)) : "memory");
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncwarp();
  if (threadIdx.x == 0) {
    asm volatile(R"({ .reg .pred p;
        prefetch.tensormap [%2];
        mbarrier.arrive.expect_tx.shared.b64 _, [%1], %4;
        cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%2, {%5, %6, %7}], [%1];
        again: mbarrier.try_wait.parity.shared.b64 p, [%1], 0; @!p bra again;
        cp.${STORE}.global.shared::cta.bulk_group [%3, {%8, %9, %10}], [%0];
        cp.async.bulk.commit_group;
        cp.async.bulk.wait_group 0; })" ::"r"(at(tile)), "r"(at(&barrier)), "l"(maps[0]), "l"(maps[1]),
                 "r"(${WIDTH} * ${BYTES} * ((7 + ${STEP}) / ${STEP}) * 2), "r"(${X}), "r"(${Y}), "r"(1), "r"(16), "r"(3), "r"(0) : "memory");
  }
  __syncwarp();
  for (int i = threadIdx.x; i < 1024; i += 32) output[i] = tile[i];
}
