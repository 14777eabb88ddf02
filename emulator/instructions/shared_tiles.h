#pragma once

#include "emulator/instructions/fragments.h"

namespace cushrink::emulator {

// Reads a factor of `wgmma` from shared memory, as the descriptor in a register lays it out. `shape` gives the type and
// the extent, and `first_row` the warp's share. `operation` comes from `begin_product`.
Matrix read_shared_tile(const Context& context, Row descriptor, const Fragment& shape, unsigned first_row,
                        bool by_columns, Time operation);

}  // namespace cushrink::emulator
