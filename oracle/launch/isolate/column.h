#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "oracle/launch/messages.h"

namespace cushrink::launch {

// A buffer that needs more comes from a file.
inline constexpr std::size_t most_statements_for_a_buffer = 24;

// The numbers of an array, or one member of each struct in an array.
struct Column {
  std::string array;
  std::string member;  // ".origin.x", or empty.
  Element element;
  std::span<const std::uint64_t> values;
};

// Adds the statements that give these values to an array of zeros, with a loop for a run that follows the index or
// does not change. Gives up once there are more than `most` statements.
void write_column(const Column& column, std::size_t most, std::vector<std::string>& statements);

// The statements that fill a buffer of plain numbers. Nothing if they would be too many.
std::optional<std::string> spell_numbers(const std::string& array, Element element, std::span<const std::byte> bytes);

// Without the suffix, which an assignment or an argument does not need.
std::string plain_literal(std::uint64_t bits, Element element);

}  // namespace cushrink::launch
