#pragma once

#include <span>
#include <string_view>

#include "emulator/machine/launch.h"

namespace cushrink::emulator {

// Stands in for the __ubsan_handle_* functions that Clang's sanitizer calls. False if the name is none of them.
// One that does not return, such as an _abort twin, halts the launch.
bool handle_sanitizer_call(const Caller& caller, std::string_view name, std::span<const Word> arguments);

}  // namespace cushrink::emulator
