#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "emulator/ptx/lexer.h"
#include "emulator/ptx/types.h"

namespace cushrink::emulator {

// Part of an initialiser that is the address of a variable or a function.
struct Relocation {
  std::size_t offset = 0;
  std::size_t size = 0;
  std::string_view symbol;
  Word addend = 0;
  unsigned shift = 0;  // A packed struct takes an address byte by byte.
};

// A variable or a parameter.
struct Declaration {
  std::string_view name;
  Space space = Space::global;
  std::size_t size = 0;
  std::size_t alignment = 1;
  bool external = false;
  bool managed = false;
  std::vector<std::byte> initial;  // What it leaves out is zero.
  std::vector<Relocation> relocations;
};

// Reads what follows the state space, up to but without the semicolon, or the comma of a parameter list.
Declaration read_declaration(Lexer& lexer, Space space);

}  // namespace cushrink::emulator
