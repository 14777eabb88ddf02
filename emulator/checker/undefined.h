#pragma once

#include <string_view>

#include "emulator/machine/launch.h"

// Undefined bits travel with the values, and are reported only where they decide something.
namespace cushrink::emulator {

// A register's taint, within its width. The current instruction becomes the origin if it has none.
Taint read_taint(const Context& context, Row row, unsigned lane);
void write_taint(const Context& context, Row row, unsigned lane, Taint taint);

// `use` completes "An uninitialised value ...".
void report_undefined(const Context& context, unsigned lane, const Taint& taint, std::string_view use);
void report_undefined(const Context& context, Row row, std::string_view use);

inline void require_defined(const Context& context, Row row, std::string_view use) {
  if (context.check && (context.registers->undefined(row) & context.lanes) != 0) report_undefined(context, row, use);
}

void spread_undefined(const Context& context, const Instruction& instruction, Lanes undefined);

// Gives the results their taints. Call it before the instruction runs.
inline void propagate(const Context& context, const Instruction& instruction) {
  if (instruction.spread == Spread::handled) return;
  Lanes undefined = 0;
  for (unsigned i = 0; i < instruction.source_count; ++i)
    undefined |= context.registers->undefined(instruction.sources[i]);
  undefined &= context.lanes;
  if (undefined != 0) spread_undefined(context, instruction, undefined);
  for (unsigned i = 0; i < instruction.destination_count; ++i) {
    context.registers->define(instruction.destinations[i], context.lanes & ~undefined);
  }
}

}  // namespace cushrink::emulator
