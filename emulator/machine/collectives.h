#pragma once

#include "emulator/machine/launch.h"

// Shuffles, votes and the like. Their lanes need not arrive together, nor at the same instruction.
namespace cushrink::emulator {

// Offers the lanes' first source to the others, and makes the path wait for them.
void reach_collective(const Context& context, const Instruction& instruction, Path& path);

// Runs the collectives whose lanes have all arrived or exited. False if there is none.
bool complete_collectives(Launch& launch, Warp& warp);

// For a warp that has no other way forward: reports a collective that waits, and runs it with the lanes at hand.
bool force_collective(Launch& launch, Warp& warp);

}  // namespace cushrink::emulator
