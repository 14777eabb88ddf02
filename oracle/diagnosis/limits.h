#pragma once

#include <vector>

#include "oracle/diagnosis/fixes.h"

// Limits of the device that only one build exceeds.
namespace cushrink::cause {

// For a launch that fails in one build.
Cause refused_launch(Lab& lab);

// Ever larger stacks, for a program that overflows its own.
std::vector<Attempt> larger_stacks(const Lab& lab);

}  // namespace cushrink::cause
