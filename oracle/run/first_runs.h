#pragma once

#include <functional>

#include "oracle/run/comparison.h"

namespace cushrink {

// Builds a program of which nothing is known yet. A build that takes far longer than the other one is cut off.
Both<Executable> build_original(const Source& source, const Settings& settings);

// The longest that any run may take.
inline constexpr Limits longest_run{.seconds = 600};

// Asked where the first debug run was cut off. On a GPU the longer runs are under way meanwhile.
using IsWorthWaiting = std::function<bool(const Both<Run>& first, const std::function<bool()>& have_ended)>;

// Runs such a program for the first time, and sets the comparison's caps from what that took.
void run_original(Comparison& comparison, const Settings& settings, const IsWorthWaiting& is_worth_waiting);

}  // namespace cushrink
