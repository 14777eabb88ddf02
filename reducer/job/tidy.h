#pragma once

#include "source/source.h"

namespace cushrink {

// The source laid out by libFormat, with its origins, and with its kept regions as they are. After a stop, or if it is
// too large to lay out quickly, only its blank lines go.
Source tidy(const Source& source, bool is_cxx);

}  // namespace cushrink
