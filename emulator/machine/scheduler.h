#pragma once

#include "emulator/machine/launch.h"

namespace cushrink::emulator {

// Runs all blocks of a launch. Throws Halt.
//
// The warps of a block take turns. Blocks run one after another, which keeps memory small, and more are let in only
// while those that run seem to wait for them.
void run_grid(Launch& launch);

}  // namespace cushrink::emulator
