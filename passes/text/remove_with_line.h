#pragma once

#include "passes/pass.h"

namespace cushrink {

// Removes the range, and its line if nothing else is on it.
Edit remove_with_line(const Source& source, Range range);

}  // namespace cushrink
