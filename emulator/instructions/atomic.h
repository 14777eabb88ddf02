#pragma once

#include "emulator/ptx/statement.h"

namespace cushrink::emulator {

// Takes the operation of an `atom` or `red`. Returns how many operands it has beside the address.
unsigned take_atomic_operation(Statement& statement);

// Whether what it leaves in memory is independent of what was there.
bool is_exchange(const Mode& mode);

bool is_comparison(const Mode& mode);

// The value that it leaves in memory. For a comparison, `c` is that value.
Word atomic_result(const Mode& mode, bool in_shared, Word old, Word b, Word c);

}  // namespace cushrink::emulator
