#pragma once

#include <vector>

#include "oracle/launch/workers.h"
#include "source/source.h"
#include "support/parallel.h"

namespace cushrink::launch {

// Has Clang's workers compile the headers that the fast path will need, and loads NVRTC, on cores that the first
// builds leave idle.
// The caller holds the result for as long as it likes, and need not look at it.
[[nodiscard]] std::vector<Task<void>> warm_up(const Source& program, LaunchWorkers& workers);

}  // namespace cushrink::launch
