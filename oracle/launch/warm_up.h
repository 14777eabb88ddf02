#pragma once

#include <vector>

#include "oracle/toolchain/settings.h"
#include "source/source.h"
#include "support/parallel.h"

namespace cushrink::launch {

// Has Clang's workers compile the headers that the fast path will need, on cores that the first builds leave idle.
// The caller holds the result for as long as it likes, and need not look at it.
[[nodiscard]] std::vector<Task<void>> warm_up(const Source& program, const Settings& settings);

}  // namespace cushrink::launch
