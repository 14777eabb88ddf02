#include "emulator/instructions/formats.h"
#include "emulator/instructions/integer.h"
#include "emulator/instructions/lanewise.h"
#include "emulator/instructions/table.h"

namespace cushrink::emulator {
namespace {

enum ConversionFlags : std::uint8_t { to_whole = 1, stays_finite = 2 };

// .ftz applies only to 32-bit floats, and not on their way to a half.
double source_value(const Mode& mode, Word a) {
  return value_of(a, mode.from, mode.flush && mode.from.bits == 32 && (!mode.type.is_float() || mode.type.bits != 16));
}

double whole(double value, Rounding rounding) {
  if (rounding == Rounding::zero) return std::trunc(value);
  if (rounding == Rounding::down) return std::floor(value);
  return rounding == Rounding::up ? std::ceil(value) : std::nearbyint(value);
}

Word rounded(Mode mode, long double value) {
  mode.flush &= mode.type.bits == 32;
  if (mode.rounding == Rounding::nearest && mode.type.kind == Type::Kind::ieee && mode.type.bits != 16) {
    return finished(mode,
                    mode.type.bits == 32 ? bits_of(static_cast<float>(value)) : bits_of(static_cast<double>(value)));
  }
  const Word bits = round_to(mode.type, value, mode.rounding);
  const bool too_large = mode.variant & stays_finite && !std::isnan(value) && !std::isfinite(value_of(bits, mode.type));
  return finished(mode, too_large ? bits - (mode.type.kind == Type::Kind::tensor_float ? 1 << 13 : 1) : bits);
}

Word resize(const Mode& mode, Word a) { return extend(extend(a, mode.from), mode.type); }
Word resize_saturated(const Mode& mode, Word a) { return clamp_to(mode.type, widen(a, mode.from)); }

Word integer_to_float(const Mode& mode, Word a) {
  if (mode.from.is_signed()) return rounded(mode, sign_extend(a, mode.from.bits));
  return rounded(mode, extend(a, mode.from));
}

Word float_to_integer(const Mode& mode, Word a) {
  const double value = whole(source_value(mode, a), mode.rounding);
  if (std::isnan(value))
    return mode.from.bits == 64 || mode.type.bits == 64 ? extend(sign_bit(mode.type), mode.type) : 0;
  if (std::fabs(value) < 0x1p63) return clamp_to(mode.type, static_cast<std::int64_t>(value));
  return clamp_to(mode.type, static_cast<Wide>(std::clamp(value, -0x1p65, 0x1p65)));
}

// To or from a double, a NaN keeps what fits of its payload. A bfloat16 or TensorFloat is just a part of a float's
// bits.
Word converted_nan(const Mode& mode, Word a) {
  const Type from = mode.from;
  const Type to = mode.type;
  if (to.kind == Type::Kind::tensor_float)
    return (mode.rounding == Rounding::nearest_away ? a : canonical_nan(to)) & ~low_bits(13);
  if (from.kind == Type::Kind::bfloat && to.bits == 32) return a << 16;
  if (from.bits != 64 && to.bits != 64) return canonical_nan(to);
  if (mode.flush && from.bits == 32) a = canonical_nan(from);
  const int from_fraction = std::countr_zero(infinity_of(from));
  const int to_fraction = std::countr_zero(infinity_of(to));
  const Word payload = (a << (64 - from_fraction) | Word{1} << 63) >> (64 - to_fraction);
  return (a & sign_bit(from) ? sign_bit(to) : 0) | infinity_of(to) | payload;
}

Word float_to_float(const Mode& mode, Word a) {
  const double value = source_value(mode, a);
  if (std::isnan(value) && !mode.saturate) return converted_nan(mode, a);
  return rounded(mode, mode.variant & to_whole ? whole(value, mode.rounding) : value);
}

Word floats_to_pair(const Mode& mode, Word a, Word b) {
  return float_to_float(mode, a) << mode.type.bits | float_to_float(mode, b);
}

Word pair_to_pair(const Mode& mode, Word a) { return floats_to_pair(mode, a >> mode.from.bits, a); }

Word pack_saturated(const Mode& mode, Word a, Word b, Word c) {
  const unsigned bits = mode.type.bits;
  return (c << bits | (resize_saturated(mode, a) & low_bits(bits))) << bits |
         (resize_saturated(mode, b) & low_bits(bits));
}

void decode_conversion(Statement& s) {
  Mode& mode = s.mode;
  take_float_modifiers(s);
  if (const auto rounding = s.take_any({"rni", "rzi", "rmi", "rpi"})) {
    mode.rounding = static_cast<Rounding>(*rounding);
    mode.variant |= to_whole;
  }
  if (s.take("satfinite")) mode.variant |= stays_finite;
  mode.type = s.take_type(true);
  mode.from = s.take_type(mode.type.pair);
  if (mode.from.pair) return s.compute(scalar<pair_to_pair>, 1);
  if (s.take("pack")) return s.compute(scalar<pack_saturated>, s.take("b32") ? 3 : 2);
  if (mode.type.pair) return s.compute(scalar<floats_to_pair>, 2);
  if (mode.from.is_float())
    return s.compute(mode.type.is_float() ? scalar<float_to_float> : scalar<float_to_integer>, 1);
  if (mode.type.is_float()) return s.compute(scalar<integer_to_float>, 1);
  if (mode.saturate) return s.compute(scalar<resize_saturated>, 1);
  s.select(vectorised<resize>, 1);
}

constexpr Opcode opcodes[] = {{"cvt", decode_conversion}};

}  // namespace

std::span<const Opcode> conversion_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
