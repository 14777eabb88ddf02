#pragma once

#include "source/dialect.h"

namespace cushrink::testing {

// With the toolkit that cushrink was built against.
inline Dialect dialect_for(Language language) { return {.language = language, .cuda_root = CUDA_ROOT}; }

}  // namespace cushrink::testing
