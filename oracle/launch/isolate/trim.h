#pragma once

#include "oracle/launch/kernel_code.h"
#include "source/slice.h"

namespace cushrink::launch {

// Cuts off the ends of large buffers that the debug build's run comes nowhere near, since every run copies them.
// A run that is too long counts as far as the budget goes, and no guard sees more of it.
void trim_buffers(KernelCode& code, const Slice& slice, TypedLaunch& launch, std::uint64_t budget);

}  // namespace cushrink::launch
