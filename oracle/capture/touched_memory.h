#pragma once

#include <string>

#include "oracle/launch/workers.h"

namespace cushrink::capture {

// A framework's allocation is a pool of many arrays. This gives each pointer among the arguments a buffer of its own
// where the kernel then does the same, and cuts each buffer after the last byte that the kernel touches. A launch that
// the emulator cannot run to its end is left as it is.
Launch with_touched_memory(Launch launch, const std::string& ptx, launch::LaunchWorkers& workers);

}  // namespace cushrink::capture
