#include "emulator/instructions/formats.h"

#include <algorithm>

#include "emulator/ptx/statement.h"

namespace cushrink::emulator {
namespace {

int exponent_bits_of(Type type) {
  if (type.kind == Type::Kind::e4m3) return 4;
  if (type.bits == 8 || (type.bits == 16 && type.kind == Type::Kind::ieee)) return 5;
  return type.bits == 64 ? 11 : 8;
}

struct Format {
  explicit Format(Type type)
      : exponent_bits(exponent_bits_of(type)),
        fraction_bits(type.bits - 1 - exponent_bits),
        lowest_exponent(2 - (1 << (exponent_bits - 1))) {}

  int exponent_bits;
  int fraction_bits;
  int lowest_exponent;  // Of a normal number.
};

bool rounds_away(Rounding rounding, bool negative, long double rest, bool odd) {
  if (rounding == Rounding::nearest) return rest > 0.5 || (rest == 0.5 && odd);
  if (rounding == Rounding::nearest_away) return rest >= 0.5;
  return rest > 0 && rounding == (negative ? Rounding::down : Rounding::up);
}

}  // namespace

int lowest_exponent_of(Type type) { return Format(type).lowest_exponent; }

Word infinity_of(Type type) {
  if (type.kind == Type::Kind::e4m3) return canonical_nan(type);
  const Format format(type);
  return low_bits(format.exponent_bits) << format.fraction_bits;
}

double value_of(Word bits, Type type, bool flush) {
  if (flush) bits = flushed(bits, type);
  if (type.bits == 64) return as_double(bits);
  if (type.bits == 32) return as_float(bits);
  if (type.kind == Type::Kind::bfloat) return as_float(bits << 16);
  if (type.kind == Type::Kind::e4m3) {
    return (bits & 0x7f) == 0x7f ? NAN : as_float((bits & 0x80) << 24 | (bits & 0x7f) << 20) * 0x1p120;
  }
  if (type.kind == Type::Kind::e5m2) bits <<= 8;
  // A half's bits in a float's fields have the same value, but for the exponent's bias.
  const Word shifted = (bits & 0x8000) << 16 | (bits & 0x7fff) << 13;
  return (bits & 0x7c00) == 0x7c00 ? as_float(shifted | 0x7f800000) : as_float(shifted) * 0x1p112;
}

Word round_to(Type type, long double value, Rounding rounding) {
  if (std::isnan(value)) return canonical_nan(type);
  const bool negative = std::signbit(value);
  const Word sign = negative ? sign_bit(type) : 0;
  if (value == 0) return sign;
  if (std::isinf(value)) return sign | infinity_of(type);

  const Format format(type);
  const int unused = type.kind == Type::Kind::tensor_float ? 13 : 0;
  const int exponent = std::max(std::ilogb(value), format.lowest_exponent);
  const long double scaled = std::scalbn(std::fabs(value), format.fraction_bits - unused - exponent);
  Word significand = static_cast<Word>(scaled);
  significand += rounds_away(rounding, negative, scaled - significand, significand % 2 == 1);
  const Word magnitude =
      (static_cast<Word>(exponent - format.lowest_exponent) << format.fraction_bits) + (significand << unused);
  if (magnitude < infinity_of(type)) return sign | magnitude;
  return sign | (infinity_of(type) - (rounds_away(rounding, negative, 1, false) ? 0 : Word{1} << unused));
}

Word finished(const Mode& mode, Word bits) {
  if (mode.flush) bits = flushed(bits, mode.type);
  if (!mode.saturate && !mode.relu) return bits;
  const double value = value_of(bits, mode.type);
  if (mode.saturate && value > 1) return round_to(mode.type, 1, Rounding::nearest);
  return value > 0 || (mode.relu && std::isnan(value)) ? bits : 0;
}

void take_float_modifiers(Statement& statement) {
  statement.mode.rounding = static_cast<Rounding>(statement.take_any({"rn", "rz", "rm", "rp", "rna"}).value_or(0));
  statement.mode.flush = statement.take("ftz");
  statement.mode.saturate = statement.take("sat");
  statement.mode.relu = statement.take("relu");
}

}  // namespace cushrink::emulator
