#pragma once

#include "emulator/ptx/statement.h"

namespace cushrink::emulator {

// `wmma.load` and `wmma.store`, whose opcode belongs to the products.
void decode_fragment_transfer(Statement& statement, bool stores);

}  // namespace cushrink::emulator
