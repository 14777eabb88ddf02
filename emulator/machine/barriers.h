#pragma once

#include "emulator/machine/launch.h"

// A block's barriers. Their instructions have the sources: number, thread count (0 for all), predicate.
namespace cushrink::emulator {

// In Mode::variant.
enum class BarrierKind : std::uint8_t { sync, arrive, count, all, any };

void reach_barrier(const Context& context, const Instruction& instruction, Path& path);

// For a warp whose lanes all stand at a barrier.
void arrive(Launch& launch, Warp& warp);

// Opens the barriers that have all their warps. A warp that has exited is not waited for.
void open_barriers(Launch& launch, Block& block);

// For a block whose warps all wait at barriers that cannot open.
[[noreturn]] void report_deadlock(Launch& launch, const Block& block);

}  // namespace cushrink::emulator
