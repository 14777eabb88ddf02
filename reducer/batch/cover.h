#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "reducer/job/job.h"

namespace cushrink {

// Throws UsageError, with nvcc's message, if the program does not compile.
std::string release_ptx(const JobOptions& job);

// Sorted: each instruction with its modifiers ("ld.global.v2.f32"), each special register ("%tid.x"), and the
// directives that say how a kernel runs or where data lies (".shared").
std::vector<std::string> ptx_features(std::string_view ptx);

// The positions, rising, of as few sets as hold every feature. Among equals the earlier set is preferred. The search
// is bounded: on a large, hard instance it gives the best that it found, in which no set is needless.
std::vector<std::size_t> smallest_cover(const std::vector<std::vector<std::string>>& sets);

}  // namespace cushrink
