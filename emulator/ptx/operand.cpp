#include "emulator/ptx/operand.h"

namespace cushrink::emulator {
namespace {

Operand read_value(Lexer& lexer) {
  const std::string_view first = lexer.peek();
  Operand operand{.negated = lexer.accept("!")};
  if (lexer.at_number()) {
    operand.literal = lexer.literal();
  } else if (lexer.peek() == ";") {
    lexer.fail("an operand is missing");
  } else {
    operand.name = lexer.next();
  }
  while (lexer.accept("+") || lexer.peek() == "-") operand.literal.bits += lexer.integer();
  operand.text = lexer.since(first);
  return operand;
}

Operand read_value_or_group(Lexer& lexer) {
  const std::string_view first = lexer.peek();
  Operand group{.kind = Operand::Kind::group};
  if (first == "{" || first == "(") {
    const std::string_view closing = lexer.next() == "{" ? "}" : ")";
    if (lexer.peek() != closing) {
      do group.items.push_back(read_value(lexer));
      while (lexer.accept(","));
    }
    lexer.expect(closing);
  } else {
    Operand value = read_value(lexer);
    if (!lexer.accept("|")) return value;
    group.items = {value, read_value(lexer)};
  }
  group.text = lexer.since(first);
  return group;
}

}  // namespace

Operand read_operand(Lexer& lexer) {
  const std::string_view first = lexer.peek();
  if (!lexer.accept("[")) return read_value_or_group(lexer);
  Operand address = read_value(lexer);
  address.kind = Operand::Kind::address;
  if (lexer.accept(",")) {
    const Operand coordinates = read_value_or_group(lexer);
    address.items.assign(items_of(coordinates).begin(), items_of(coordinates).end());
  }
  lexer.expect("]");
  address.text = lexer.since(first);
  return address;
}

std::span<const Operand> items_of(const Operand& operand) {
  if (operand.kind == Operand::Kind::group) return operand.items;
  return {&operand, 1};
}

}  // namespace cushrink::emulator
