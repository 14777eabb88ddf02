#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "source/edit.h"

namespace cushrink {

struct Token {
  enum class Kind { identifier, number, string, character, punctuation, comment };

  Kind kind = Kind::punctuation;
  Range range;
  std::string_view text;
  bool in_directive = false;  // Part of a preprocessor line, its `#` included.
  bool starts_line = false;   // Nothing but comments lies before it on its line. A spliced line is one line.

  bool starts_directive() const { return in_directive && starts_line; }
};

// Splits any bytes into C++ tokens, and never fails. Keywords are identifiers. `<<<` and `>>>` are one token each.
std::vector<Token> tokenize(std::string_view text);

struct Size {
  std::size_t tokens = 0;  // Comments aside.
  std::size_t lines = 0;   // Those that hold a token other than a comment.
};

Size measure(std::string_view text);
// The tokens before `int main`, comments and #include lines aside.
std::size_t count_device_tokens(std::string_view text);

// Equal for texts that differ only in white space and comments, and the same in every run.
std::uint64_t token_hash(std::string_view text);
std::uint64_t token_hash(std::span<const Token> tokens);

// Equal for equal bytes, and the same in every run. `seed` chains one hash to the next.
std::uint64_t stable_hash(std::string_view bytes, std::uint64_t seed = 0);

// Whether these two characters, side by side, would run two tokens into one.
bool would_fuse(char left, char right);

}  // namespace cushrink
