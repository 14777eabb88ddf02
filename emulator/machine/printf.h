#pragma once

#include <string>

#include "emulator/machine/launch.h"

namespace cushrink::emulator {

// The device's vprintf. Appends to `out`, and returns how many arguments it took from the buffer.
unsigned format_printf(const Caller& caller, Address format, Address buffer, std::string& out);

}  // namespace cushrink::emulator
