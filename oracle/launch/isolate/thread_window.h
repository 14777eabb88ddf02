#pragma once

#include "oracle/launch/isolate/shrinker.h"

// A smaller grid or block keeps only the first threads, and the fault may be in any. These launch only the threads that
// have it, and edit the slice so that they keep their indices.
namespace cushrink::launch {

// Gives the test for launches of this kernel.
using TestOfKernel = std::function<Shrinker::Test(const Slice&)>;

// Finds them by halving. With `whole_blocks`, each block keeps all its threads. False if it changed nothing.
bool narrow_to_faulty_threads(const TestOfKernel& test_of, unsigned jobs, bool whole_blocks, Slice& slice,
                              TypedLaunch& launch);

// Keeps the smallest box of blocks that holds these two.
void narrow_to_blocks(emulator::Dim3 first, emulator::Dim3 second, Slice& slice, Launch& launch);

}  // namespace cushrink::launch
