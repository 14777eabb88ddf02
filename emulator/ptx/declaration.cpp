#include "emulator/ptx/declaration.h"

#include <algorithm>
#include <bit>

namespace cushrink::emulator {
namespace {

// Sizes are clamped to this, which no device has room for, so that sums of them cannot wrap.
constexpr std::size_t huge = std::size_t{1} << 40;

std::size_t clamped_product(std::size_t a, std::size_t b) { return b != 0 && a > huge / b ? huge : a * b; }

void read_relocation(Lexer& lexer, Declaration& declaration, Relocation relocation) {
  const bool generic = lexer.accept("generic");
  if (generic) lexer.expect("(");
  relocation.symbol = lexer.next();
  if (generic) lexer.expect(")");
  if (lexer.accept("+") || lexer.peek() == "-") relocation.addend = lexer.integer();
  declaration.relocations.push_back(relocation);
}

void read_element(Lexer& lexer, Type type, Declaration& declaration) {
  Relocation relocation{.offset = declaration.initial.size(), .size = type.bytes()};
  Word value = 0;
  if (!lexer.at_number()) {
    read_relocation(lexer, declaration, relocation);
  } else if (value = encode(lexer.literal(), type); lexer.accept("(")) {
    relocation.shift = std::countr_zero(value) % 64;
    read_relocation(lexer, declaration, relocation);
    lexer.expect(")");
  }
  for (unsigned i = 0; i < type.bytes(); ++i) declaration.initial.push_back(static_cast<std::byte>(value >> 8 * i));
}

void read_initialiser(Lexer& lexer, Type type, Declaration& declaration) {
  while (lexer.peek() != ";") {
    if (!lexer.accept(",") && !lexer.accept("{") && !lexer.accept("}")) read_element(lexer, type, declaration);
  }
  declaration.size = std::max(declaration.size, declaration.initial.size());
}

}  // namespace

Declaration read_declaration(Lexer& lexer, Space space) {
  Declaration declaration{.space = space};
  Type type{.bits = 64};  // That of a texture or surface reference.
  std::size_t elements = 1;
  bool describes_pointee = false;
  while (lexer.peek().starts_with('.')) {
    const std::string_view word = lexer.next().substr(1);
    if (word.starts_with("ptr")) describes_pointee = true;
    if (word.ends_with("align")) {
      const std::size_t alignment = std::clamp<std::size_t>(lexer.integer(), 1, huge);
      if (!describes_pointee) declaration.alignment = alignment;
    } else if (word == "attribute") {
      declaration.managed = true;
      lexer.skip_past(')');
    } else if (word == "v2" || word == "v4") {
      elements = word[1] - '0';
    } else if (word == "b128") {
      elements = 2;
    } else if (const auto named = type_named(word)) {
      type = *named;
    }
  }
  declaration.name = lexer.next();
  declaration.size = elements * type.bytes();
  declaration.alignment = std::max(declaration.alignment, declaration.size);
  while (lexer.accept("[")) {
    declaration.size = clamped_product(declaration.size, lexer.peek() == "]" ? 0 : lexer.integer());
    lexer.expect("]");
  }
  if (lexer.accept("=")) read_initialiser(lexer, type, declaration);
  return declaration;
}

}  // namespace cushrink::emulator
