#pragma once

#include <optional>

#include "oracle/launch/harness.h"
#include "oracle/launch/workers.h"
#include "source/profile.h"
#include "source/syntax.h"

namespace cushrink::launch {

// Wraps each of the device code's scalar values in a probe, and runs that debug build on the emulator.
std::optional<Profile> profile_launch(LaunchWorkers& workers, Compiler compiler, std::uint64_t budget,
                                      const Syntax& syntax, const Harness& harness, const TypedLaunch& launch);

}  // namespace cushrink::launch
