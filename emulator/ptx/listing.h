#pragma once

#include <string_view>
#include <vector>

#include "emulator/ptx/operand.h"

// PTX as it is written, for those who scan or edit it. It knows no opcodes, so it takes PTX that the emulator cannot
// run. Every view is a part of the text, which must outlive the listing.
namespace cushrink::emulator {

struct ListedStatement {
  enum class Kind : std::uint8_t { instruction, label, declaration, directive, open, close };

  Kind kind = Kind::instruction;
  std::string_view text;
  // An opcode with its modifiers, a label's name, a state space such as `.reg`, or a directive such as `.loc`.
  std::string_view word;
  Operand guard;  // Its text has the `@`. Its name is empty if there is none.
  // A declaration's other words, each with its argument: `.extern`, `.align 16`, `.b8`.
  std::vector<std::string_view> qualifiers;
  // A declaration has one for each name. Its literal is the count of `%r<5>`, and its items are the names in the
  // initialiser. Of a directive, a list of targets or operands that cannot be read, these are just the words, strings
  // and numbers. A section has only its names.
  std::vector<Operand> operands;

  // Of an opcode such as `ld.shared::cta.u32`: "ld", and true of "shared" and of "u32".
  std::string_view name() const { return word.substr(0, word.find('.')); }
  bool has(std::string_view modifier) const;
  std::vector<std::string_view> modifiers() const;
};

struct ListedFunction {
  std::string_view text;
  std::string_view name;
  bool is_kernel = false;
  std::vector<std::string_view> linkage;  // Such as `.visible`.
  std::vector<ListedStatement> results;
  std::vector<ListedStatement> parameters;
  std::vector<ListedStatement> attributes;  // Such as `.maxntid 128, 1, 1`.
  std::vector<ListedStatement> body;        // With all its braces. Empty if the function is only declared.
};

struct Listing {
  std::vector<ListedStatement> statements;  // The directives and variables outside functions.
  std::vector<ListedFunction> functions;

  std::vector<const ListedStatement*> instructions() const;
};

// Takes any bytes. What the end of the text cuts short is left out.
Listing list_ptx(std::string_view text);

}  // namespace cushrink::emulator
