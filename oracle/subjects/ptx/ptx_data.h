#pragma once

#include <functional>

#include "oracle/subjects/ptx/ptx_kernel.h"

// Shrinks the launch of a kernel that has no types to go by.
namespace cushrink::ptx {

// Whether the kernel still has the fault on this launch. Called from many threads.
using LaunchTest = std::function<bool(const Launch&)>;

void shrink_grid(const LaunchTest& keeps_fault, Launch& launch, unsigned jobs);

// The grid, the block and the buffers' lengths, and one word for all of a buffer where that will do. A buffer like that
// lets the code lose its addresses, which a buffer of mostly zeros would not.
void shrink_shape(const LaunchTest& keeps_fault, Launch& launch, unsigned jobs);

// Clears what the fault does not need. For code that will shrink no further.
void shrink_contents(const LaunchTest& keeps_fault, Launch& launch, unsigned jobs);

}  // namespace cushrink::ptx
