#pragma once

#include <compare>
#include <cstddef>
#include <span>
#include <string_view>

#include "source/tokens.h"

namespace cushrink {

// The order in which programs shrink. Every accepted step descends in it, so a search ends.
struct Weight {
  std::size_t tokens = 0;       // Comments aside.
  std::size_t names = 0;        // A constant is simpler than a variable, however long it is.
  std::size_t token_bytes = 0;  // Comments included.
  std::size_t magnitude = 0;    // Grows with the value of each number.
  std::size_t bytes = 0;

  auto operator<=>(const Weight&) const = default;
};

Weight weigh(std::string_view text, std::span<const Token> tokens);

}  // namespace cushrink
