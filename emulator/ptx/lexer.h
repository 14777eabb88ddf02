#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace cushrink::emulator {

// A number as PTX writes it.
struct Literal {
  enum class Kind : std::uint8_t { integer, f32, f64 };
  Kind kind = Kind::integer;
  std::uint64_t bits = 0;
};

// Splits PTX into words, strings and punctuation. Dots belong to words: `ld.global.u32` and `%tid.x` are one each.
// What does not meet an expectation throws Unsupported.
class Lexer {
 public:
  Lexer(std::string_view text, int first_line);

  // Empty at the end of the text.
  std::string_view peek() const { return token_; }
  int line() const { return line_; }
  bool at_end() const { return token_.empty(); }
  bool at_number() const;
  // The text from an earlier token up to the last one that was read.
  std::string_view since(std::string_view first) const {
    return text_.substr(0, read_).substr(first.data() - text_.data());
  }

  std::string_view next();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  Literal literal();
  std::uint64_t integer() { return literal().bits; }

  // These go on from the next token.
  void skip_line() { skip_past('\n'); }
  void skip_past(char character);

  [[noreturn]] void fail(const std::string& problem) const;

 private:
  void skip_blanks();
  void advance();
  void move_to(std::size_t position);

  std::string_view text_;
  std::string_view token_;
  std::size_t position_ = 0;
  std::size_t read_ = 0;  // Where the token before this one ends.
  int line_;
};

}  // namespace cushrink::emulator
