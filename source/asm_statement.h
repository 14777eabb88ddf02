#pragma once

#include <string>
#include <vector>

#include "source/tokens.h"

namespace cushrink {

// Read from tokens, because so much inline PTX stands in macros.
struct AsmStatement {
  struct Operand {
    std::string_view constraint;  // Without its quotes.
    Range range;                  // `"=r"(x)`
    Range expression;             // `x`
    bool is_output = false;
    std::vector<Range> uses;  // Each `%0`.
  };
  struct Instruction {
    Range range;              // With its `;`. It may run from one literal into the next.
    std::string opcode;       // "addc.cc.u32"
    std::vector<int> writes;  // Operands, by number.
    std::vector<int> reads;
    bool is_predicated = false;
    bool uses_named_register = false;  // A special one such as %clock, or one that another statement declares.
  };

  Range range;  // Without the `;`.
  Range keyword;
  Range text;             // The string literals.
  std::uint32_t end = 0;  // Of the last token before the closing parenthesis.
  int colons = 0;
  bool is_volatile = false;
  bool clobbers_memory = false;
  std::vector<Operand> operands;
  std::vector<Instruction> code;
};

std::vector<AsmStatement> read_asm_statements(std::vector<Token> tokens);

}  // namespace cushrink
