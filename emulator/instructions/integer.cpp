#include "emulator/instructions/integer.h"

#include "emulator/instructions/lanewise.h"
#include "emulator/instructions/table.h"

namespace cushrink::emulator {
namespace {

Word add(const Mode&, Word a, Word b) { return a + b; }
Word subtract(const Mode&, Word a, Word b) { return a - b; }
Word negate(const Mode&, Word a) { return -a; }
Word absolute(const Mode& mode, Word a) { return sign_extend(a, mode.type.bits) < 0 ? -a : a; }
Word distance(const Mode& mode, Word a, Word b, Word c) {
  return c + integer_max(mode, a, b) - integer_min(mode, a, b);
}

template <int Sign>
Word add_saturated(const Mode& mode, Word a, Word b) {
  return clamp_to(mode.type, widen(a, mode.type) + Sign * widen(b, mode.type));
}

template <auto Pick>
Word with_relu(const Mode& mode, Word a, Word b) {
  return mode.relu ? integer_max(mode, Pick(mode, a, b), 0) : Pick(mode, a, b);
}

Word multiply_low(const Mode&, Word a, Word b) { return a * b; }
Word multiply_wide(const Mode& mode, Word a, Word b) { return extend(a, mode.type) * extend(b, mode.type); }
Word multiply_high(const Mode& mode, Word a, Word b) {
  using Product = unsigned __int128;
  return static_cast<Word>(Product(widen(a, mode.type)) * Product(widen(b, mode.type)) >> mode.type.bits);
}
Word multiply_part(const Mode& mode, Word a, Word b) { return mode.variant == 0 ? a * b : multiply_high(mode, a, b); }
Word multiply_24(const Mode& mode, Word a, Word b) {
  const Type narrow{mode.type.kind, 24};
  return extend(a, narrow) * extend(b, narrow) >> 16 * mode.variant;
}

template <auto Multiply>
Word then_add(const Mode& mode, Word a, Word b, Word c) {
  return Multiply(mode, a, b) + c;
}

template <auto Multiply>
Word then_add_saturated(const Mode& mode, Word a, Word b, Word c) {
  return add_saturated<1>(mode, Multiply(mode, a, b), c);
}

// A subtraction adds the complement, so that its flag is the opposite of a borrow.
template <int Sign>
TwoWords add_with_carry(const Mode& mode, Word a, Word b, Word carry) {
  const Word mask = low_bits(mode.type.bits);
  const Wide sum = Wide{a & mask} + ((Sign > 0 ? b : ~b) & mask) + (carry & 1);
  return {static_cast<Word>(sum), static_cast<Word>(sum >> mode.type.bits) & 1};
}

TwoWords multiply_add_with_carry(const Mode& mode, Word a, Word b, Word c, Word carry) {
  return add_with_carry<1>(mode, multiply_part(mode, a, b), c, carry);
}

// A GPU does not fault on a zero divisor. It gives all ones.
template <bool Remainder>
Word divide(const Mode& mode, Word a, Word b) {
  a = extend(a, mode.type);
  b = extend(b, mode.type);
  if (b == 0) return ~Word{0};
  if (!mode.type.is_signed()) return Remainder ? a % b : a / b;
  if (b == ~Word{0}) return Remainder ? 0 : -a;
  const auto dividend = static_cast<std::int64_t>(a);
  return Remainder ? dividend % static_cast<std::int64_t>(b) : dividend / static_cast<std::int64_t>(b);
}

template <bool Remainder>
void checked_division(Context& context, const Instruction& instruction) {
  const Row divisor = instruction.sources[1];
  for (const unsigned lane : LanesOf{context.check ? context.lanes & ~context.registers->undefined(divisor) : 0}) {
    if (extend(context.row(divisor)[lane], instruction.mode.type) != 0) continue;
    context.launch.findings.report(Finding::Kind::division_by_zero, context.event(lane), {},
                                   [] { return "A thread divides an integer by zero."; });
  }
  scalar<divide<Remainder>>(context, instruction);
}

// add.cc, addc and their kin. False if the statement neither reads nor writes the carry.
bool decode_carry(Statement& s, Handler handler, std::size_t source_count) {
  const bool reads = s.name().ends_with('c');
  const bool writes = s.take("cc");
  if (!reads && !writes) return false;
  s.compute(handler, source_count);
  s.add_source_row(reads ? s.scopes.carry() : s.scopes.row_of({.value = s.name() == "sub"}));
  s.add_destination_row(writes ? s.scopes.carry() : no_row);
  return true;
}

template <auto Function, int Sign>
void decode_add(Statement& s) {
  if (decode_carry(s, scalar<add_with_carry<Sign>>, 2)) return;
  if (s.take("sat")) return s.compute(scalar<add_saturated<Sign>>, 2);
  s.mode.type = s.take_type(true);
  s.compute(s.mode.type.pair ? scalar<on_halves<Function, Word, Word>> : vectorised<Function>, 2);
}

template <auto Pick>
void decode_extremum(Statement& s) {
  s.mode.relu = s.take("relu");
  s.mode.type = s.take_type(true);
  s.compute(s.mode.type.pair ? scalar<on_halves<with_relu<Pick>, Word, Word>> : scalar<with_relu<Pick>>, 2);
}

void decode_multiply(Statement& s) {
  constexpr Handler handlers[] = {vectorised<multiply_low>, scalar<multiply_high>, vectorised<multiply_wide>};
  s.compute(handlers[s.take_one({"lo", "hi", "wide"})], 2);
}

void decode_multiply_add(Statement& s) {
  constexpr Handler handlers[] = {vectorised<then_add<multiply_low>>, scalar<then_add<multiply_high>>,
                                  scalar<then_add<multiply_wide>>};
  s.mode.variant = s.take_one({"lo", "hi", "wide"});
  if (decode_carry(s, scalar<multiply_add_with_carry>, 3)) return;
  s.compute(s.take("sat") ? scalar<then_add_saturated<multiply_high>> : handlers[s.mode.variant], 3);
}

void decode_multiply_24(Statement& s) {
  s.mode.variant = s.take_one({"lo", "hi"});
  if (s.name() == "mul24") return s.compute(scalar<multiply_24>, 2);
  s.compute(s.take("sat") ? scalar<then_add_saturated<multiply_24>> : scalar<then_add<multiply_24>>, 3);
}

constexpr Opcode opcodes[] = {
    {"add", decode_add<add, 1>},
    {"addc", decode_add<add, 1>},
    {"sub", decode_add<subtract, -1>},
    {"subc", decode_add<subtract, -1>},
    {"mul", decode_multiply},
    {"mad", decode_multiply_add},
    {"madc", decode_multiply_add},
    {"mul24", decode_multiply_24},
    {"mad24", decode_multiply_24},
    {"min", decode_extremum<integer_min>},
    {"max", decode_extremum<integer_max>},
    {"div", [](Statement& s) { s.compute(checked_division<false>, 2); }},
    {"rem", [](Statement& s) { s.compute(checked_division<true>, 2); }},
    {"neg", [](Statement& s) { s.compute(vectorised<negate>, 1); }},
    {"abs", [](Statement& s) { s.compute(scalar<absolute>, 1); }},
    {"sad", [](Statement& s) { s.compute(scalar<distance>, 3); }},
};

}  // namespace

std::span<const Opcode> integer_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
