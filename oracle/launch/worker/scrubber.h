#pragma once

namespace cushrink::launch {

// A kernel for blocks of 1,024 threads that fills their stacks and shared memory with its argument, 0. ptxas would
// delete the stores of a zero that it could see, and those that no load may read.
inline constexpr const char* scrubber_ptx = R"(.version 7.0
.target sm_52
.address_size 64
.visible .entry scrub(.param .u32 argument) {
  .local .align 4 .b8 frame[960];
  .shared .align 4 .b8 tile[49152];
  .reg .b32 zero, at, place, value;
  .reg .pred more;
  ld.param.u32 zero, [argument];
  mov.u32 at, zero;
clear_frame:
  mov.u32 place, frame;
  add.u32 place, place, at;
  and.b32 value, at, zero;
  st.local.u32 [place], value;
  add.u32 at, at, 4;
  setp.lt.u32 more, at, 960;
  @more bra clear_frame;
  mov.u32 place, frame;
  mad.lo.u32 place, zero, zero, place;
  ld.local.u32 value, [place];
  mov.u32 at, %tid.x;
  shl.b32 at, at, 2;
clear_tile:
  mov.u32 place, tile;
  add.u32 place, place, at;
  st.volatile.shared.u32 [place], value;
  add.u32 at, at, 4096;
  setp.lt.u32 more, at, 49152;
  @more bra clear_tile;
  ret;
})";

}  // namespace cushrink::launch
