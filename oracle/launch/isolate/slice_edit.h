#pragma once

#include "source/slice.h"

namespace cushrink::launch {

// The slice after the edit, with the ranges in it moved along. Replacements in a region to keep are left out.
Slice edited(Slice slice, Edit edit);

// The same for an edit that has been made already, and gave `result`.
Slice edited(Slice slice, const Edit& edit, Source result);

}  // namespace cushrink::launch
