#pragma once

#include "emulator/checker/undefined.h"
#include "emulator/machine/addresses.h"
#include "emulator/ptx/statement.h"

// Operands of the instructions that have several addresses. Each takes two sources, its constant and its base, and a
// tensor's coordinates follow them.
namespace cushrink::emulator {

inline void add_full_address(Statement& s, std::size_t operand) {
  s.add_source_row(s.scopes.row_of({.value = s.operand(operand).literal.bits}));
  s.add_address(operand);
}

inline void add_constant(Statement& s, Word value) { s.add_source_row(s.scopes.row_of({.value = value})); }

inline std::uint32_t word_at(const Context& context, const Instruction& instruction, unsigned source, unsigned lane) {
  return static_cast<std::uint32_t>(context.row(instruction.sources[source])[lane]);
}

// As a generic address.
inline Address address_at(const Context& context, const Instruction& instruction, unsigned source, Space space,
                          unsigned lane) {
  require_defined(context, instruction.sources[source + 1], "decides an address");
  return to_generic(
      space, context.row(instruction.sources[source])[lane] + context.row(instruction.sources[source + 1])[lane]);
}

inline void do_nothing(Context&, const Instruction&) {}

}  // namespace cushrink::emulator
