#pragma once

#include "source/slice.h"

namespace cushrink::launch {

// The slice after the edit, with the ranges in it moved along. Replacements in a region to keep are left out.
Slice edited(Slice slice, Edit edit);

}  // namespace cushrink::launch
