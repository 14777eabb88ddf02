#pragma once

#include "emulator/ptx/code.h"

namespace cushrink::emulator {

// Among a function's mentions if it calls through a pointer.
constexpr std::string_view indirect_call = ".callprototype";

// Finds the functions, kernels, variables and files in `code.text`, without decoding any instruction.
void read_outline(Module::Code& code);

}  // namespace cushrink::emulator
