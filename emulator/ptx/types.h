#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "emulator/ptx/lexer.h"

namespace cushrink::emulator {

// One lane of one register. A narrower value lies in the low bits, and whoever reads it ignores the others.
using Word = std::uint64_t;
// One bit for each thread of a warp.
using Lanes = std::uint32_t;
// The number of a register, or of a constant, within its function.
using Row = std::uint32_t;

constexpr unsigned warp_size = 32;
constexpr Lanes all_lanes = ~Lanes{0};

struct Type {
  enum class Kind : std::uint8_t { untyped, unsigned_integer, signed_integer, ieee, bfloat, tensor_float, e4m3, e5m2 };
  Kind kind = Kind::untyped;
  std::uint8_t bits = 0;  // Of one element. A predicate has one.
  bool pair = false;      // Two elements in one register.

  bool is_signed() const { return kind == Kind::signed_integer; }
  bool is_float() const { return kind >= Kind::ieee; }
  unsigned total_bits() const { return pair ? 2 * bits : bits; }
  unsigned bytes() const { return total_bits() / 8; }
};

enum class Space : std::uint8_t { generic, global, constant, shared, local, parameter };

// These take names without the dot.
std::optional<Type> type_named(std::string_view name);
std::optional<Space> space_named(std::string_view name);

// The bits of a literal where a value of this type is wanted.
Word encode(Literal literal, Type type);

// For 1 to 64 bits.
constexpr Word low_bits(unsigned bits) { return ~Word{0} >> (64 - bits); }
constexpr std::int64_t sign_extend(Word value, unsigned bits) {
  return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}
// Widens a value to 64 bits by its type's signedness.
inline Word extend(Word value, Type type) {
  const Word sign = Word{type.is_signed()} << (type.bits - 1);
  return ((value & low_bits(type.bits)) ^ sign) - sign;
}
constexpr std::uint64_t align_up(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

constexpr Lanes lane_bit(unsigned lane) { return Lanes{1} << lane; }
constexpr bool has_lane(Lanes lanes, unsigned lane) { return (lanes >> lane & 1) != 0; }
constexpr unsigned first_lane(Lanes lanes) { return std::countr_zero(lanes); }

// The numbers of the set bits: `for (unsigned lane : LanesOf{mask})`.
struct LanesOf {
  Lanes rest;

  LanesOf begin() const { return *this; }
  static LanesOf end() { return {0}; }
  unsigned operator*() const { return first_lane(rest); }
  void operator++() { rest &= rest - 1; }
  bool operator==(const LanesOf&) const = default;
};

// The same as a loop that can be vectorised if the warp is full.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_lane(Lanes lanes, Visit visit) {
  if (lanes == all_lanes) {
    for (unsigned lane = 0; lane < warp_size; ++lane) visit(lane);
  } else {
    for (const unsigned lane : LanesOf{lanes}) visit(lane);
  }
}

}  // namespace cushrink::emulator
