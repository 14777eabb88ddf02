#include "emulator/instructions/lanewise.h"
#include "emulator/instructions/table.h"

namespace cushrink::emulator {
namespace {

constexpr Word not_found = 0xffffffff;

// For 0 to 64 bits.
Word mask_of(Word bits) { return bits == 0 ? 0 : low_bits(bits); }
Word joined(Word low, Word high) { return high << 32 | (low & low_bits(32)); }
// Of a count that .clamp (variant 1) limits to 32 and .wrap takes modulo 32.
unsigned amount(const Mode& mode, Word count) {
  return mode.variant == 1 ? std::min<std::uint32_t>(count, 32) : count % 32;
}

Word bit_and(const Mode&, Word a, Word b) { return a & b; }
Word bit_or(const Mode&, Word a, Word b) { return a | b; }
Word bit_xor(const Mode&, Word a, Word b) { return a ^ b; }
Word bit_not(const Mode&, Word a) { return ~a; }
Word logical_not(const Mode& mode, Word a) { return extend(a, mode.type) == 0; }

Word look_up(const Mode&, Word a, Word b, Word c, Word table) {
  Word result = 0;
  for (unsigned entry = 0; entry < 8; ++entry) {
    if (has_lane(table, entry)) result |= (entry & 4 ? a : ~a) & (entry & 2 ? b : ~b) & (entry & 1 ? c : ~c);
  }
  return result;
}

Word shift_left(const Mode&, Word a, Word count) {
  return static_cast<std::uint32_t>(count) < 64 ? a << count % 64 : 0;
}
Word shift_right(const Mode& mode, Word a, Word count) {
  return static_cast<std::uint32_t>(count) < 64 ? (a & low_bits(mode.type.bits)) >> count % 64 : 0;
}
Word shift_right_signed(const Mode& mode, Word a, Word count) {
  return sign_extend(a, mode.type.bits) >> std::min<std::uint32_t>(count, 63);
}
Word funnel_left(const Mode& mode, Word a, Word b, Word count) { return joined(a, b) << amount(mode, count) >> 32; }
Word funnel_right(const Mode& mode, Word a, Word b, Word count) { return joined(a, b) >> amount(mode, count); }

Word population(const Mode& mode, Word a) { return std::popcount(extend(a, mode.type)); }
Word leading_zeros(const Mode& mode, Word a) { return mode.type.bits - std::bit_width(extend(a, mode.type)); }

Word reverse(const Mode& mode, Word a) {
  Word result = 0;
  for (unsigned bit = 0; bit < mode.type.bits; ++bit) result = result << 1 | (a >> bit & 1);
  return result;
}

Word find_highest(const Mode& mode, Word a) {
  a = extend(a, mode.type);
  const unsigned width = std::bit_width(mode.type.is_signed() && a >> 63 != 0 ? ~a : a);
  if (width == 0) return not_found;
  return mode.variant == 1 ? mode.type.bits - width : width - 1;
}

Word find_nth_set(const Mode&, Word mask, Word base, Word offset) {
  std::int64_t rest = sign_extend(offset, 32);
  std::uint32_t bit = base;
  if (rest == 0) return bit < 32 && has_lane(mask, bit) ? bit : not_found;
  for (const int step = rest > 0 ? 1 : -1; bit < 32; bit += step) {
    if (has_lane(mask, bit)) rest -= step;
    if (rest == 0) return bit;
  }
  return not_found;
}

Word extract_field(const Mode& mode, Word a, Word position, Word length) {
  position %= 256;
  length %= 256;
  if (length == 0) return 0;
  const Word shifted = mode.type.is_signed() ? shift_right_signed(mode, a, position) : shift_right(mode, a, position);
  return extend(shifted, {mode.type.kind, static_cast<std::uint8_t>(std::min<Word>(length, 64))});
}

Word insert_field(const Mode& mode, Word field, Word into, Word position, Word length) {
  const Word mask = shift_left(mode, mask_of(std::min<Word>(length % 256, 64)), position % 256);
  return (into & ~mask) | (shift_left(mode, field, position % 256) & mask);
}

Word make_mask(const Mode& mode, Word position, Word length) {
  return mask_of(amount(mode, length)) << amount(mode, position);
}

Word extend_from(const Mode& mode, Word a, Word count) {
  const auto bits = static_cast<std::uint8_t>(amount(mode, count));
  return bits == 0 ? 0 : extend(a, {mode.type.kind, bits});
}

Word permute(const Mode& mode, Word a, Word b, Word selector) {
  // The selectors that f4e, b4e, rc8, ecl, ecr and rc16 stand for.
  static constexpr std::uint16_t fixed[6][4] = {{0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
                                                {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
                                                {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  if (mode.variant != 0) selector = fixed[mode.variant - 1][selector % 4];
  Word result = 0;
  for (unsigned i = 0; i < 4; ++i, selector >>= 4) {
    const Word byte = joined(a, b) >> 8 * (selector & 7);
    result |= ((selector & 8 ? sign_extend(byte, 8) >> 7 : byte) & 0xff) << 8 * i;
  }
  return result;
}

template <Handler Run, std::size_t SourceCount>
void decode_merging(Statement& s) {
  s.compute(Run, SourceCount);
  s.instruction.spread = Spread::merges;
}

void decode_shift_right(Statement& s) {
  s.mode.type = s.take_type();
  s.select(s.mode.type.is_signed() ? scalar<shift_right_signed> : vectorised<shift_right>, 2, 0b10);
}

void decode_funnel(Statement& s) {
  s.mode.variant = s.take_one({"wrap", "clamp"});
  s.select(s.take_one({"l", "r"}) == 0 ? scalar<funnel_left> : scalar<funnel_right>, 3, 0b100);
}

void decode_permute(Statement& s) {
  if (const auto form = s.take_any({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"})) s.mode.variant = *form + 1;
  s.select(scalar<permute>, 3, 0b100);
}

template <auto Function, unsigned Controls>
void decode_counted(Statement& s) {
  s.mode.variant = s.take_one({"wrap", "clamp"});
  s.select(scalar<Function>, 2, Controls);
}

void decode_find_highest(Statement& s) {
  s.mode.variant = s.take("shiftamt");
  s.compute(scalar<find_highest>, 1);
}

void decode_look_up(Statement& s) {
  decode_merging<scalar<look_up>, 4>(s);
  if (s.instruction.destination_count != 1) throw Refusal{"its form with a predicate is unknown"};
}

constexpr Opcode opcodes[] = {
    {"and", [](Statement& s) { s.select(vectorised<bit_and>, 2); }},
    {"or", [](Statement& s) { s.select(vectorised<bit_or>, 2); }},
    {"xor", decode_merging<vectorised<bit_xor>, 2>},
    {"not", decode_merging<vectorised<bit_not>, 1>},
    {"lop3", decode_look_up},
    {"cnot", [](Statement& s) { s.compute(scalar<logical_not>, 1); }},
    {"shl", [](Statement& s) { s.select(vectorised<shift_left>, 2, 0b10); }},
    {"shr", decode_shift_right},
    {"shf", decode_funnel},
    {"prmt", decode_permute},
    {"popc", [](Statement& s) { s.compute(scalar<population>, 1); }},
    {"clz", [](Statement& s) { s.compute(scalar<leading_zeros>, 1); }},
    {"brev", [](Statement& s) { s.select(scalar<reverse>, 1); }},
    {"bfind", decode_find_highest},
    {"fns", [](Statement& s) { s.compute(scalar<find_nth_set>, 3); }},
    {"bfe", [](Statement& s) { s.select(scalar<extract_field>, 3, 0b110); }},
    {"bfi", [](Statement& s) { s.select(scalar<insert_field>, 4, 0b1100); }},
    {"bmsk", decode_counted<make_mask, 0b11>},
    {"szext", decode_counted<extend_from, 0b10>},
};

}  // namespace

std::span<const Opcode> bit_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
