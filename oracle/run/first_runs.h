#pragma once

#include "oracle/run/comparison.h"

namespace cushrink {

// Builds a program of which nothing is known yet. A build that takes far longer than the other one is cut off.
Both<Executable> build_original(const Source& source, const Settings& settings);

// The same for its first runs. Sets the comparison's caps from what they took.
void run_original(Comparison& comparison, const Settings& settings);

}  // namespace cushrink
