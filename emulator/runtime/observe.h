#pragma once

#include "emulator/runtime/runtime.h"

namespace cushrink::runtime {

// Shows a launch that is about to run to the library of launch_observer.h, if one is loaded.
void observe(const Runtime& runtime, const emulator::Module& module, const emulator::LaunchRequest& request);

}  // namespace cushrink::runtime
