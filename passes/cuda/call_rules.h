#pragma once

#include <span>
#include <string_view>

#include "passes/pass.h"

namespace cushrink {

// What can take the place of a call of one of CUDA's functions.
struct CallRule {
  std::string_view prefix;  // Of the function's name.
  // Operands and binary operators, with spaces between them, taken from left to right. `$0` is the first argument,
  // and `@0` what it points to. An assignment takes the place only of a call whose result is unused.
  std::string_view text;
};

void apply_call_rules(const Material& material, std::span<const CallRule> rules, Proposals& out);

}  // namespace cushrink
