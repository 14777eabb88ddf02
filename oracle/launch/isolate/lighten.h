#pragma once

#include <optional>

#include "oracle/launch/rig.h"
#include "source/slice.h"

namespace cushrink::launch {

struct LightSlice {
  Slice slice;
  Compiler compiler = Compiler::nvcc;
};

// The slice with as few of its includes as NVRTC needs, and the fastest NVRTC that takes it. Nothing if none does.
std::optional<LightSlice> lighten(Rig& rig, const Slice& slice);

}  // namespace cushrink::launch
