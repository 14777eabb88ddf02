#pragma once

#include "oracle/launch/messages.h"

namespace cushrink::launch {

// Runs a candidate's `main`, compiled as the kernel stage_kernel, on the emulator, and returns the launch that it
// makes.
TypedLaunch stage(const StageRequest& request);

}  // namespace cushrink::launch
