#pragma once

#include "emulator/machine/launch.h"

namespace cushrink::emulator {

// Runs one path of a warp until it ends, splits, calls, waits or spins, or the launch has run `until` instructions.
void run_path(Launch& launch, Warp& warp, std::size_t path, std::uint64_t until);

}  // namespace cushrink::emulator
