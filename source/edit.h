#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace cushrink {

// Bytes [begin, end) of a program's text.
struct Range {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  std::uint32_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
  auto operator<=>(const Range&) const = default;
};

// New text, joined from literals and from ranges of the old text: Snippet("{") + loop.body + "}".
// Text that is copied by its range keeps its origin, which is how a fault's line is followed through the edits.
struct Snippet {
  using Piece = std::variant<std::string, Range>;

  Snippet() = default;
  Snippet(const char* text) : pieces{std::string(text)} {}
  Snippet(std::string_view text) : pieces{std::string(text)} {}
  Snippet(std::string text) : pieces{std::move(text)} {}
  Snippet(Range range) : pieces{range} {}

  Snippet& operator+=(const Snippet& more) {
    pieces.insert(pieces.end(), more.pieces.begin(), more.pieces.end());
    return *this;
  }
  friend Snippet operator+(Snippet left, const Snippet& right) { return left += right; }
  bool operator==(const Snippet&) const = default;

  std::vector<Piece> pieces;
};

struct Replacement {
  Range range;
  Snippet text;

  bool operator==(const Replacement&) const = default;
};

// One opportunity: replacements that make sense only together. They do not overlap, and come in any order.
struct Edit {
  static Edit replace(Range range, Snippet text) { return {{{range, std::move(text)}}}; }
  static Edit remove(Range range) { return replace(range, {}); }
  static Edit insert(std::uint32_t offset, Snippet text) { return replace({offset, offset}, std::move(text)); }

  Edit& operator+=(const Edit& more) {
    replacements.insert(replacements.end(), more.replacements.begin(), more.replacements.end());
    return *this;
  }
  friend Edit operator+(Edit left, const Edit& right) { return left += right; }
  bool operator==(const Edit&) const = default;

  std::vector<Replacement> replacements;
};

}  // namespace cushrink
