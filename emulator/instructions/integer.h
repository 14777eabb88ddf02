#pragma once

#include "emulator/ptx/instruction.h"

// Integer arithmetic that several families share.
namespace cushrink::emulator {

// Maps the values of a type to unsigned ones in the same order.
inline Word ordinal(Word value, Type type) { return (value << (64 - type.bits)) ^ (Word{type.is_signed()} << 63); }

inline Word integer_min(const Mode& mode, Word a, Word b) {
  return ordinal(b, mode.type) < ordinal(a, mode.type) ? b : a;
}
inline Word integer_max(const Mode& mode, Word a, Word b) {
  return ordinal(a, mode.type) < ordinal(b, mode.type) ? b : a;
}

using Wide = __int128;

inline Wide widen(Word value, Type type) {
  return type.is_signed() ? Wide{sign_extend(value, type.bits)} : Wide{value & low_bits(type.bits)};
}

// The value of the type that is nearest.
inline Word clamp_to(Type type, Wide value) {
  const Wide highest = low_bits(type.bits - type.is_signed());
  const Wide lowest = type.is_signed() ? -highest - 1 : 0;
  return static_cast<Word>(value < lowest ? lowest : value > highest ? highest : value);
}

}  // namespace cushrink::emulator
