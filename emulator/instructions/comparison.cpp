#include "emulator/instructions/formats.h"
#include "emulator/instructions/integer.h"
#include "emulator/instructions/lanewise.h"
#include "emulator/instructions/table.h"

namespace cushrink::emulator {
namespace {

// Mode::variant is the set of outcomes for which a comparison holds.
enum Outcome : std::uint8_t { less = 1, equal = 2, greater = 4, unordered = 8 };

Word compare_integers(const Mode& mode, Word a, Word b) {
  a = ordinal(a, mode.from);
  b = ordinal(b, mode.from);
  return mode.variant >> ((a >= b) + (a > b)) & 1;
}

Word compare_values(const Mode& mode, double a, double b) {
  return (mode.variant & (a < b ? less : a == b ? equal : a > b ? greater : unordered)) != 0;
}

Word compare_floats(const Mode& mode, Word a, Word b) { return compare_values(mode, as_float(a), as_float(b)); }

Word compare_any(const Mode& mode, Word a, Word b) {
  if (!mode.from.is_float()) return compare_integers(mode, a, b);
  return compare_values(mode, value_of(a, mode.from, mode.flush), value_of(b, mode.from, mode.flush));
}

Word combine(const Mode& mode, Word holds, Word c) { return mode.combine >> (2 * holds + ((c & 1) ^ mode.negate)) & 1; }

// The second result is for the upper halves of a pair, and otherwise for the opposite comparison.
TwoWords set_predicates(const Mode& mode, Word a, Word b, Word c) {
  const Word holds = compare_any(mode, a, b);
  return {combine(mode, holds, c), combine(mode, mode.from.pair ? compare_any(mode, a >> 16, b >> 16) : holds ^ 1, c)};
}

Word set_value(const Mode& mode, Word a, Word b, Word c) {
  const Word truth = mode.type.is_float() ? round_to(mode.type, 1, Rounding::nearest) : ~Word{0};
  const auto [low, high] = set_predicates(mode, a, b, c);
  return mode.from.pair ? low * (truth & 0xffff) | high * truth << 16 : low * truth;
}

Word choose(const Mode&, Word a, Word b, Word predicate) { return b ^ ((a ^ b) & -(predicate & 1)); }

Word choose_by_sign(const Mode& mode, Word a, Word b, Word c) { return compare_any(mode, c, 0) != 0 ? a : b; }

// Returns the number of sources.
std::size_t take_comparison(Statement& s) {
  constexpr std::uint8_t outcomes[] = {equal,
                                       less | greater,
                                       less,
                                       less | equal,
                                       greater,
                                       greater | equal,
                                       less,
                                       less | equal,
                                       greater,
                                       greater | equal,
                                       unordered | equal,
                                       unordered | less | greater,
                                       unordered | less,
                                       unordered | less | equal,
                                       unordered | greater,
                                       unordered | greater | equal,
                                       less | equal | greater,
                                       unordered};
  constexpr std::uint8_t truth_tables[] = {0b1000, 0b1110, 0b0110, 0b1100};
  s.mode.variant = outcomes[s.take_one({"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs", "equ", "neu", "ltu",
                                        "leu", "gtu", "geu", "num", "nan"})];
  const auto operation = s.take_any({"and", "or", "xor"});
  s.mode.combine = truth_tables[operation.value_or(3)];
  s.mode.flush = s.take("ftz");
  s.mode.type = s.take_type(true);
  s.mode.from = s.name() == "set" ? s.take_type(true) : s.mode.type;
  return operation ? 3 : 2;
}

void decode_set_predicate(Statement& s) {
  s.compute(scalar<set_predicates>, take_comparison(s));
  if (s.instruction.source_count != 2 || s.instruction.destination_count != 1 || s.mode.flush) return;
  if (!s.mode.from.is_float()) {
    s.instruction.run = vectorised<compare_integers>;
  } else if (s.mode.from.bits == 32) {
    s.instruction.run = scalar<compare_floats>;
  }
}

void decode_choose_by_sign(Statement& s) {
  s.mode.variant = greater | equal;
  s.mode.flush = s.take("ftz");
  s.mode.type = s.take_type();
  const Type tested = s.take_type();
  s.select(scalar<choose_by_sign>, 3, 0b100);
  s.mode.from = tested;
}

constexpr Opcode opcodes[] = {
    {"setp", decode_set_predicate},
    {"set", [](Statement& s) { s.compute(scalar<set_value>, take_comparison(s)); }},
    {"selp", [](Statement& s) { s.select(vectorised<choose>, 3, 0b100); }},
    {"slct", decode_choose_by_sign},
};

}  // namespace

std::span<const Opcode> comparison_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
