#include "emulator/instructions/integer.h"
#include "emulator/instructions/lanewise.h"
#include "emulator/instructions/table.h"

// Integer instructions on the bytes or halves of a register.
namespace cushrink::emulator {
namespace {

Word element(Word packed, unsigned index, Type type, std::uint8_t bits) {
  return extend(packed >> bits * index, {type.kind, bits});
}

// The first operand has `Count` elements. Mode::variant says at which byte of the second they start.
template <unsigned Count>
Word dot_product(const Mode& mode, Word a, Word b, Word sum) {
  for (unsigned i = 0; i < Count; ++i)
    sum += element(a, i, mode.type, 32 / Count) * element(b, i + mode.variant, mode.from, 8);
  return sum;
}

template <unsigned Count>
void decode_dot_product(Statement& s) {
  if (Count == 2) s.mode.variant = 2 * s.take_one({"lo", "hi"});
  s.mode.type = s.take_type();
  s.mode.from = s.take_type();
  s.compute(scalar<dot_product<Count>>, 3);
}

std::int64_t sum(std::int64_t a, std::int64_t b) { return a + b; }
std::int64_t difference(std::int64_t a, std::int64_t b) { return a - b; }
std::int64_t distance(std::int64_t a, std::int64_t b) { return std::abs(a - b); }
std::int64_t average(std::int64_t a, std::int64_t b) { return (a + b + (a + b >= 0)) >> 1; }
std::int64_t least(std::int64_t a, std::int64_t b) { return std::min(a, b); }
std::int64_t greatest(std::int64_t a, std::int64_t b) { return std::max(a, b); }

// With .add (variant 1) the elements' results are added to the third operand.
template <auto Operation, unsigned Count>
Word video(const Mode& mode, Word a, Word b, Word c) {
  constexpr std::uint8_t bits = 32 / Count;
  Word packed = 0;
  for (unsigned i = 0; i < Count; ++i) {
    const std::int64_t exact = Operation(element(a, i, mode.from, bits), element(b, i, mode.from, bits));
    const Word result = mode.saturate ? clamp_to({mode.type.kind, bits}, exact) : exact;
    packed |= (result & low_bits(bits)) << bits * i;
    c += result;
  }
  return mode.variant == 1 ? c : packed;
}

template <auto Operation>
void decode_video(Statement& s) {
  s.mode.saturate = s.take("sat");
  s.mode.variant = s.take("add");
  s.mode.type = s.take_type();
  s.mode.from = s.take_type();
  if (s.take_type().kind != s.mode.from.kind) throw Refusal{"its form with mixed types is unknown"};
  s.compute(s.name().ends_with('2') ? scalar<video<Operation, 2>> : scalar<video<Operation, 4>>, 3);
}

constexpr Opcode opcodes[] = {
    {"dp2a", decode_dot_product<2>},       {"dp4a", decode_dot_product<4>},       {"vadd2", decode_video<sum>},
    {"vadd4", decode_video<sum>},          {"vsub2", decode_video<difference>},   {"vsub4", decode_video<difference>},
    {"vabsdiff2", decode_video<distance>}, {"vabsdiff4", decode_video<distance>}, {"vavrg2", decode_video<average>},
    {"vavrg4", decode_video<average>},     {"vmin2", decode_video<least>},        {"vmin4", decode_video<least>},
    {"vmax2", decode_video<greatest>},     {"vmax4", decode_video<greatest>},
};

}  // namespace

std::span<const Opcode> packed_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
