#pragma once

#include <optional>
#include <string_view>

#include "emulator/ptx/instruction.h"

namespace cushrink::emulator {

// The special registers that keep their value while a thread runs, such as %tid.x. The clocks are instructions.
std::optional<std::uint32_t> find_special_register(std::string_view name);
void read_special_register(std::uint32_t index, const Context& context, Row into);

}  // namespace cushrink::emulator
