#pragma once

#include <bit>
#include <cmath>

#include "emulator/ptx/instruction.h"

// The floating-point formats, as bits in a register.
namespace cushrink::emulator {

class Statement;

inline float as_float(Word bits) { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); }
inline double as_double(Word bits) { return std::bit_cast<double>(bits); }
// A GPU gives one NaN for every operation on floats. Those on doubles pass a payload on.
inline Word bits_of(float value) { return std::isnan(value) ? 0x7fffffff : std::bit_cast<std::uint32_t>(value); }
inline Word bits_of(double value) { return std::bit_cast<Word>(value); }

inline Word sign_bit(Type type) { return Word{1} << (type.bits - 1); }
inline Word canonical_nan(Type type) { return sign_bit(type) - 1; }
// e4m3 has no infinity: its NaN follows its largest number.
Word infinity_of(Type type);
// That of the smallest normal number.
int lowest_exponent_of(Type type);

// A subnormal number becomes a zero of its sign.
inline Word flushed(Word bits, Type type) { return (bits & infinity_of(type)) == 0 ? bits & sign_bit(type) : bits; }

// Exact. It flushes a subnormal number if asked.
double value_of(Word bits, Type type, bool flush = false);

// Rounds once, to any format. NaN becomes the canonical one.
Word round_to(Type type, long double value, Rounding rounding);

// Applies .ftz, .sat and .relu to a result of the mode's type.
Word finished(const Mode& mode, Word bits);

// Takes .rn, .rz, .rm or .rp, and .ftz, .sat and .relu.
void take_float_modifiers(Statement& statement);

}  // namespace cushrink::emulator
