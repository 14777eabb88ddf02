#include "oracle/launch/bytes.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "source/literal.h"

namespace cushrink::launch {

std::uint64_t load_bits(std::span<const std::byte> bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  return bits;
}

void store_bits(std::span<std::byte> bytes, std::uint64_t bits) { std::memcpy(bytes.data(), &bits, bytes.size()); }

bool all_zero(std::span<const std::byte> bytes) {
  return std::ranges::all_of(bytes, [](std::byte byte) { return byte == std::byte{0}; });
}

std::int64_t to_signed(std::uint64_t bits, std::size_t size) {
  const std::size_t spare = 64 - 8 * size;
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

double to_double(std::uint64_t bits, std::size_t size) {
  return size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
}

std::uint64_t from_integer(std::int64_t value, Element element) {
  if (element.kind == Element::Kind::boolean) return value != 0 ? 1 : 0;
  if (element.kind != Element::Kind::floating) return value & (UINT64_MAX >> (64 - 8 * element.size));
  if (element.size == 4) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return std::bit_cast<std::uint64_t>(static_cast<double>(value));
}

std::string literal(std::uint64_t bits, Element element) {
  Type type{.kind = Type::Kind::signed_integer, .size = element.size};
  if (element.kind == Element::Kind::floating) return floating_literal(type, to_double(bits, element.size));
  if (element.kind == Element::Kind::boolean) type.kind = Type::Kind::boolean;
  if (element.kind == Element::Kind::unsigned_integer) type.kind = Type::Kind::unsigned_integer;
  return integer_literal(type, static_cast<std::int64_t>(bits));
}

}  // namespace cushrink::launch
