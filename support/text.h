#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// For reading what compilers and programs print.
namespace cushrink {

// The pieces between separators. An empty last one is left out.
inline std::vector<std::string_view> pieces_of(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    pieces.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(text.size(), pieces.back().size() + 1));
  }
  return pieces;
}

inline std::vector<std::string_view> lines_of(std::string_view text) { return pieces_of(text, '\n'); }

inline bool contains_any(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return text.find(phrase) != text.npos; });
}

// The start of a line, in quotes and fit for a terminal.
inline std::string excerpt(std::string_view line) {
  constexpr std::size_t longest = 80;
  std::string text(line.substr(0, longest));
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c >= 0x7f; }, '?');
  return '"' + text + (line.size() > longest ? "...\"" : "\"");
}

// The N of "FILE:N" or "FILE(N)".
inline std::optional<int> line_named(std::string_view text, std::string_view file) {
  const std::size_t at = text.find(file);
  if (at == text.npos || at + file.size() >= text.size()) return {};
  int line = 0;
  std::from_chars(text.data() + at + file.size() + 1, text.data() + text.size(), line);
  return line > 0 ? std::optional(line) : std::nullopt;
}

}  // namespace cushrink
