#pragma once

#include <optional>
#include <string>

#include "source/dialect.h"

namespace cushrink {

// What the warm Clang builds. Each compiles the text as the file `name`, and gives nothing if Clang refuses it.
// Thread-safe.

// Unoptimised PTX, with line information and with libdevice linked in.
std::optional<std::string> compile_device_code(const std::string& text, const std::string& name,
                                               const Dialect& dialect);

// The same, but it calls __ubsan_handle_* on a signed overflow, a division by zero, a shift out of range, an index out
// of an array's bounds, a float that its integer type cannot hold, a bool that is neither value, a missing return and
// __builtin_unreachable.
std::optional<std::string> compile_sanitized(const std::string& text, const std::string& name, const Dialect& dialect);

// An object file that launches the kernels of that PTX by their names, and so runs only on the emulator.
std::optional<std::string> compile_host_code(const std::string& text, const std::string& name, Dialect dialect,
                                             bool optimised);

}  // namespace cushrink
