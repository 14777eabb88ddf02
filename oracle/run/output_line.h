#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cushrink {

// A line that a program printed, as words, numbers and single marks.
struct OutputLine {
  OutputLine(std::string_view text, std::size_t line_index);

  // The first words, with "#" for each number. A line without a word in it is known by its index too.
  std::string shape(std::size_t count = std::string::npos) const;
  // Whether the number has a unit of time or of speed, or follows a word such as "elapsed".
  bool is_timing(std::size_t word) const;

  std::vector<std::string_view> words;
  std::size_t index;
};

// Anything with a digit in it, and what printf makes of an infinity or a NaN.
bool is_number(std::string_view word);
bool is_address(std::string_view word);
// Nothing unless the word starts with a decimal number, and has no digit after it.
std::optional<double> value_of(std::string_view word);

}  // namespace cushrink
