#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "oracle/launch/messages.h"

// Scalars in recorded memory.
namespace cushrink::launch {

// The little-endian bits of at most 8 bytes.
std::uint64_t load_bits(std::span<const std::byte> bytes);
void store_bits(std::span<std::byte> bytes, std::uint64_t bits);

bool all_zero(std::span<const std::byte> bytes);

std::int64_t to_signed(std::uint64_t bits, std::size_t size);
double to_double(std::uint64_t bits, std::size_t size);
// The bits of this whole number as an element.
std::uint64_t from_integer(std::int64_t value, Element element);

// As a C++ literal of the promoted type. Empty for a NaN or an infinity.
std::string literal(std::uint64_t bits, Element element);

}  // namespace cushrink::launch
