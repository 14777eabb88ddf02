#pragma once

#include <span>
#include <vector>

#include "emulator/ptx/lexer.h"

namespace cushrink::emulator {

struct Operand {
  enum class Kind : std::uint8_t {
    value,    // A name, a literal, or their sum.
    address,  // The same in square brackets. That of a tensor or a texture has its coordinates as items.
    group,    // {a, b}, (a, b) or a|b.
  };

  Kind kind = Kind::value;
  bool negated = false;
  std::string_view name;
  Literal literal;
  std::vector<Operand> items;
  std::string_view text;  // All of it.
};

// Throws Unsupported.
Operand read_operand(Lexer& lexer);

// A group's items, or else the operand itself.
std::span<const Operand> items_of(const Operand& operand);

}  // namespace cushrink::emulator
