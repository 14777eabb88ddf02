#pragma once

#include <optional>
#include <vector>

#include "oracle/launch/recording.h"
#include "source/slice.h"

// Thrust and CUB launch kernels of their own around the user's functor. A plain kernel can stand in for those.
namespace cushrink::launch {

// The functor's slice with a kernel that calls it once in each thread, on arguments from arrays.
std::optional<Slice> kernel_around(const Slice& functor);

// Launches of that kernel that may show the fault. Where the library keeps the functor and its arguments is not known,
// so these try each part of the recorded parameters as the functor, and each recorded buffer as the arguments.
std::vector<Launch> guess_launches(const Slice& kernel, const Launch& recorded);

}  // namespace cushrink::launch
