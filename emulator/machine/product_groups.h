#pragma once

#include <span>

#include "emulator/machine/launch.h"

// The groups of `wgmma`. A product is computed when it is issued, but for the checker it goes on reading its operands
// and writing its accumulators until a warp of its warpgroup has waited for it.
namespace cushrink::emulator {

// Returns the operation under which it reads shared memory, or 0 while the checker is off.
Time begin_product(const Context& context, std::span<const Row> accumulators);

void commit_products(Context& context, const Instruction& instruction);
// Leaves `instruction.target` groups unfinished.
void wait_for_products(Context& context, const Instruction& instruction);

// For each other instruction of a warp that awaits products.
void watch_accumulators(const Context& context, const Instruction& instruction);

}  // namespace cushrink::emulator
