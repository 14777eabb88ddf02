// Reads a texture or a surface in and around its extent. Half of the coordinates are multiples of a sixteenth.
// gpu 7b978bc95660f627 blocks=4; threads=256; input=u32*4096; output=16384; texture=f32 <1|2|4> 20 0 0 buffer; T=float; SCALE=20; FETCH=tex1Dfetch OF(float4)(t, (int)x)
// gpu 622e69cb5635a696 blocks=4; threads=256; input=u32*4096; output=16384; texture=<s8|s16|s32> <1|4> 20 0 0 buffer; T=int; SCALE=20; FETCH=tex1Dfetch OF(int4)(t, (int)x)
// gpu 2e0a62b6c360bda3 blocks=4; threads=256; input=u32*4096; output=16384; texture=<u8|s8|u16|s16> 4 256 0 0 buffer unit_values; T=float; SCALE=256; FETCH=tex1Dfetch OF(float4)(t, (int)x)
// gpu c12188d8ab78db0f blocks=4; threads=256; input=u32*4096; output=16384; texture=f16 2 20 0 0 buffer; T=float; SCALE=20; FETCH=tex1Dfetch OF(float4)(t, (int)x)
// gpu 507de3932d8d4ab0 blocks=4; threads=256; input=u32*4096; output=16384; texture=f32 <1|4> 20 0 0 <wrap|clamp|mirror|border>; T=float; SCALE=20; FETCH=tex1D OF(float4)(t, x)
// gpu 05a44ab7fe10c1ea blocks=4; threads=256; input=u32*4096; output=16384; texture=u16 2 20 12 0 <wrap|clamp|mirror|border> unit_coordinates; T=uint; SCALE=1; FETCH=tex2D OF(uint4)(t, x, y)
// gpu eefff7d376eb1811 blocks=4; threads=256; input=u32*4096; output=16384; texture=u8 4 10 12 6 <clamp|border> unit_values; T=float; SCALE=10; FETCH=tex3D OF(float4)(t, x, y, z)
// gpu 3408301bfcf5c524 blocks=4; threads=256; input=u32*4096; output=16384; texture=f32 1 20 0 5 clamp layered; T=float; SCALE=10; FETCH=tex1DLayered OF(float4)(t, x, (int)y)
// gpu da6fea1fa15b06da blocks=4; threads=256; input=u32*4096; output=16384; texture=f32 1 20 12 5 <clamp|border> layered; T=float; SCALE=10; FETCH=tex2DLayered OF(float4)(t, x, y, (int)z)
// gpu acb3b9cc1f334d8e blocks=4; threads=256; input=u32*4096; output=16384; texture=f32 1 20 12 0 clamp; T=float; SCALE=12; FETCH=<tex2DLod OF(float4)(t, x, y, z)|tex2DGrad OF(float4)(t, x, y, {z, x}, {y, z})>
// gpu 38f7076245ef3b41 blocks=4; threads=256; input=u32*4096; output=16384; texture=f32 2 20 12 0 <wrap|clamp|mirror|border> unit_coordinates gather; T=float; SCALE=1; FETCH=tex2Dgather OF(float4)(t, x, y, <0|1>)
// gpu f36be8281a8f86e0 blocks=4; threads=256; input=u32*4096; output=16384; texture=f32 1 8 8 6 clamp unit_coordinates cube; T=float; SCALE=1; FETCH=texCubemap OF(float4)(t, x, y - 0.5f, z - 0.5f)
// gpu b86585d5f73eff2b blocks=4; threads=256; input=u32*4096; output=16384; texture=f32 1 8 8 12 clamp unit_coordinates cube layered; T=float; SCALE=1; FETCH=texCubemapLayered OF(float4)(t, x, y - 0.5f, z - 0.5f, i % 2)
// gpu 3f02bafa68904e01 blocks=4; threads=256; input=u32*4096; output=16384; texture=u32 1 20 12 5 clamp; T=uint; SCALE=1; FETCH=extent(t)
// gpu 01f151fa1ca02f4b blocks=4; threads=256; input=u32*4096; output=16384; texture=u32 1 20 0 0 surface; T=uint; SCALE=20; FETCH={surf1Dread OF(uint)(t, 4 * (int)x, <cudaBoundaryModeZero|cudaBoundaryModeClamp>)}
// gpu d630a3ba86f8ae56 blocks=4; threads=256; input=u32*4096; output=16384; texture=u32 4 20 12 0 surface; T=uint; SCALE=16; FETCH=surf2Dread OF(uint4)(t, 16 * (int)x, (int)y, <cudaBoundaryModeZero|cudaBoundaryModeClamp>)
// gpu 778c9e56d8066152 blocks=4; threads=256; input=u32*4096; output=16384; texture=u8 1 20 12 5 surface; T=uint; SCALE=10; FETCH={surf3Dread OF(unsigned char)(t, (int)x, (int)y, (int)z, <cudaBoundaryModeZero|cudaBoundaryModeClamp>)}
// gpu a2bcee7e0d8a2bd8 blocks=4; threads=256; input=u32*4096; output=16384; texture=u16 2 20 12 5 surface layered; T=uint; SCALE=10; FETCH={surf2DLayeredread OF(ushort2)(t, 4 * (int)x, (int)y, (int)z, <cudaBoundaryModeZero|cudaBoundaryModeClamp>).y}
// gpu 315e738f944e8ca3 blocks=4; threads=256; input=u32*4096; output=16384; texture=u32 2 1000 4 0 surface; T=uint; SCALE=1; FETCH=write_and_read(t, i)
// gpu 9450ac81156a913a blocks=4; threads=256; input=u32*4096; output=16384; texture=f32 4 20 0 0 <clamp|border> linear; T=float; SCALE=20; FETCH=tex1D OF(float4)(t, x)
// gpu ba45d9d1ecf26d60 blocks=4; threads=256; input=u32*4096; output=16384; texture=f32 4 20 0 0 <wrap|clamp|mirror|border> linear unit_coordinates; T=float; SCALE=1; FETCH=tex1D OF(float4)(t, x)
// gpu 8d36b129cbae1206 blocks=4; threads=256; input=u32*4096; output=16384; texture=f32 4 20 12 0 <clamp|border> linear; T=float; SCALE=12; FETCH=tex2D OF(float4)(t, x, y)
// gpu 769cc9ef97b84a42 blocks=4; threads=256; input=u32*4096; output=16384; texture=f32 4 20 12 0 <wrap|clamp|mirror|border> linear unit_coordinates; T=float; SCALE=1; FETCH=tex2D OF(float4)(t, x, y)
// gpu 111f05db9e988173 blocks=4; threads=256; input=u32*4096; output=16384; texture=f32 4 10 12 6 clamp linear; T=float; SCALE=6; FETCH=tex3D OF(float4)(t, x, y, z)
// gpu dc2268737daf7817 blocks=4; threads=256; input=u32*4096; output=16384; texture=f16 4 20 12 0 clamp linear; T=float; SCALE=12; FETCH=tex2D OF(float4)(t, x, y)
// gpu ecfa825076213009 blocks=4; threads=256; input=u32*4096; output=16384; texture=<u8|u16|s16> 4 20 12 0 clamp linear unit_values; T=float; SCALE=12; FETCH=tex2D OF(float4)(t, x, y)
// gpu 6d855c1b031c6841 blocks=4; threads=256; input=u32*4096; output=16384; texture=f32 4 8 8 6 clamp unit_coordinates cube linear; T=float; SCALE=1; FETCH=texCubemap OF(float4)(t, x, y - 0.5f, z - 0.5f)
#define OF(type) <type>
using uint = unsigned;

__device__ float coordinate(unsigned noise) {
  const float unit = noise % 2 == 0 ? (noise >> 8 & 31) / 16.0f : (noise >> 12) / 524288.0f;
  return (unit - 0.5f) * ${SCALE};
}

__device__ uint4 extent(cudaTextureObject_t t) {
  uint4 size{};
  asm("txq.width.b32 %0, [%3]; txq.height.b32 %1, [%3]; txq.depth.b32 %2, [%3];"
      : "=r"(size.x), "=r"(size.y), "=r"(size.z) : "l"(t));
  return size;
}

__device__ uint4 write_and_read(cudaSurfaceObject_t t, uint i) {
  surf2Dwrite(uint2{i, ~i}, t, 8 * i, i % 4, cudaBoundaryModeZero);
  __threadfence();
  const uint2 written = surf2Dread<uint2>(t, 8 * i, i % 4, cudaBoundaryModeZero);
  return {written.x, written.y, surf2Dread<uint2>(t, 8 * i, (i + 1) % 4, cudaBoundaryModeZero).x};
}

extern "C" __global__ void k(const uint4* input, ${T}4* output, cudaTextureObject_t t) {
  const uint i = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = coordinate(input[i].x), y = coordinate(input[i].y), z = coordinate(input[i].z);
  output[i] = ${FETCH};
}
