#pragma once

#include <optional>
#include <string>

#include "source/dialect.h"

namespace cushrink {

// Clang's unoptimised PTX for the text's device code, with line information and with libdevice linked in. It calls
// __ubsan_handle_* on a signed overflow, a division by zero, a shift out of range, an index out of an array's bounds, a
// float that its integer type cannot hold, a bool that is neither value, a missing return and __builtin_unreachable.
// The text is compiled as the file `name`. Nothing if Clang refuses it. Thread-safe.
std::optional<std::string> compile_sanitized(const std::string& text, const std::string& name, const Dialect& dialect);

}  // namespace cushrink
