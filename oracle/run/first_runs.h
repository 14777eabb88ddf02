#pragma once

#include <functional>

#include "oracle/run/comparison.h"

namespace cushrink {

// Builds a program of which nothing is known yet. A build that takes far longer than the other one is cut off.
Both<Executable> build_original(const Source& source, const Settings& settings);

// The same for its first runs. Sets the comparison's caps from what they took. Where the debug run is cut off,
// `is_worth_waiting` is asked before it gets longer.
void run_original(Comparison& comparison, const Settings& settings,
                  const std::function<bool(const Both<Run>&)>& is_worth_waiting);

}  // namespace cushrink
