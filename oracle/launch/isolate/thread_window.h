#pragma once

#include "oracle/launch/judge.h"
#include "source/slice.h"

namespace cushrink::launch {

// A smaller grid or block keeps only the first threads, and the fault may be in any. This finds the threads that have
// it, launches only those, and edits the slice so that they keep their indices. False if it changed nothing.
bool narrow_to_faulty_threads(LaunchWorkers& workers, const Judge& judge, Slice& slice, TypedLaunch& launch);

}  // namespace cushrink::launch
