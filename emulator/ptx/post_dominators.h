#pragma once

#include "emulator/ptx/code.h"

namespace cushrink::emulator {

// Sets each instruction's `join` to its immediate post-dominator. Paths that never reach the function's end, such as
// those to a trap, are left out: the lanes that stay have no reason to wait for them.
void find_joins(Body& body, bool is_kernel);

}  // namespace cushrink::emulator
