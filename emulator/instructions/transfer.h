#pragma once

#include "emulator/ptx/instruction.h"

// The handlers that move values, and their taints, between registers and memory.
namespace cushrink::emulator {

void load(Context& context, const Instruction& instruction);
void store(Context& context, const Instruction& instruction);
void atomic(Context& context, const Instruction& instruction);

}  // namespace cushrink::emulator
