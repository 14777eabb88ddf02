#pragma once

#include "emulator/machine/launch.h"

// Waits that only the other warps of the same cluster can end.
namespace cushrink::emulator {

// Ends the path's turn after the current instruction.
void note_blockage(const Context& context, Blockage blockage);
// The same, and the instruction runs again in the next turn.
void retry_later(Context& context, Blockage blockage);

bool is_blocked(const Warp& warp);

// For a cluster whose warps have all been blocked for long.
[[noreturn]] void report_blockages(Launch& launch, const Cluster& cluster);

}  // namespace cushrink::emulator
