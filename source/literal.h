#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "source/syntax.h"

namespace cushrink {

// The value, converted to the arithmetic type, as a literal of the promoted type: "7u", "-3", "0.5f", "true".
std::string integer_literal(const Type& type, std::int64_t value);
// Empty for an infinity or a NaN.
std::string floating_literal(const Type& type, double value);

// The node's constant value, if it is an integer or a boolean. An unsigned one of 64 bits wraps around.
std::optional<std::int64_t> integer_value(const Node& node);

}  // namespace cushrink
