#pragma once

#include <optional>

#include "oracle/launch/workers.h"
#include "source/slice.h"

namespace cushrink::launch {

struct StrippedSlice {
  Slice slice;
  Compiler compiler = Compiler::nvcc;
};

// The slice with as few of its includes as NVRTC needs, and the fastest NVRTC that takes it. Nothing if none does.
std::optional<StrippedSlice> strip_includes(LaunchWorkers& workers, const Slice& slice);

std::vector<Range> include_lines(const Source& source);

}  // namespace cushrink::launch
