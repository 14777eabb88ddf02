#include "emulator/ptx/lexer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "emulator/module.h"

namespace cushrink::emulator {
namespace {

constexpr bool is_digit(int c) { return c >= '0' && c <= '9'; }

constexpr auto word_characters = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 256; ++c) {
    table[c] = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' || c == '%' ||
               c == '.' || c >= 128;
  }
  return table;
}();

bool in_word(char c) { return word_characters[static_cast<unsigned char>(c)]; }

template <typename T, typename... Base>
bool parse_whole(std::string_view text, T& value, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc{} && end == text.data() + text.size();
}

bool parse_literal(std::string_view text, Literal& literal) {
  const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  if (prefix == 'f' || prefix == 'd') {
    literal.kind = prefix == 'f' ? Literal::Kind::f32 : Literal::Kind::f64;
    return parse_whole(text.substr(2), literal.bits, 16);
  }
  if (text.ends_with('U')) text.remove_suffix(1);
  if (prefix == 'x' || prefix == 'b') return parse_whole(text.substr(2), literal.bits, prefix == 'x' ? 16 : 2);
  if (parse_whole(text, literal.bits, text.starts_with('0') ? 8 : 10)) return true;
  double real = 0;
  if (!parse_whole(text, real)) return false;
  literal = {Literal::Kind::f64, std::bit_cast<std::uint64_t>(real)};
  return true;
}

}  // namespace

Lexer::Lexer(std::string_view text, int first_line) : text_(text), line_(first_line) { advance(); }

bool Lexer::at_number() const { return !at_end() && (is_digit(token_[0]) || token_[0] == '-'); }

std::string_view Lexer::next() {
  if (at_end()) fail("the text ends too early");
  const std::string_view token = token_;
  advance();
  return token;
}

bool Lexer::accept(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!accept(token)) fail("expected `" + std::string(token) + "` but found `" + std::string(token_) + "`");
}

Literal Lexer::literal() {
  const bool negative = accept("-");
  Literal literal;
  if (!parse_literal(token_, literal)) fail("expected a number but found `" + std::string(token_) + "`");
  advance();
  if (!negative) return literal;
  if (literal.kind == Literal::Kind::integer) return {literal.kind, -literal.bits};
  return {literal.kind, literal.bits ^ (std::uint64_t{1} << (literal.kind == Literal::Kind::f32 ? 31 : 63))};
}

void Lexer::skip_past(char character) {
  const std::size_t found = text_.find(character, position_ - token_.size());
  move_to(found == std::string_view::npos ? text_.size() : found + 1);
  advance();
}

void Lexer::fail(const std::string& problem) const {
  throw Unsupported("cannot read line " + std::to_string(line_) + " of the PTX: " + problem);
}

void Lexer::move_to(std::size_t position) {
  position = std::clamp(position, position_, text_.size());
  line_ += static_cast<int>(std::count(text_.begin() + position_, text_.begin() + position, '\n'));
  position_ = position;
}

void Lexer::skip_blanks() {
  while (position_ < text_.size()) {
    const char c = text_[position_];
    if (static_cast<unsigned char>(c) <= ' ') {
      line_ += c == '\n';
      ++position_;
    } else if (c == '/' && text_.substr(position_, 2) == "//") {
      move_to(text_.find('\n', position_));
    } else if (c == '/' && text_.substr(position_, 2) == "/*") {
      move_to(std::min(text_.find("*/", position_), text_.size()) + 2);
    } else {
      return;
    }
  }
}

void Lexer::advance() {
  read_ = position_;
  skip_blanks();
  const std::size_t start = position_;
  const auto at = [&](std::size_t index) { return index < text_.size() ? text_[index] : '\0'; };
  if (in_word(at(start))) {
    for (;;) {
      while (in_word(at(position_))) ++position_;
      if (at(position_) != ':' || at(position_ + 1) != ':') break;
      position_ += 2;
    }
  } else if (at(start) == '"') {
    ++position_;
    while (at(position_) != '"' && at(position_) != '\0') position_ += at(position_) == '\\' ? 2 : 1;
    ++position_;
  } else {
    ++position_;
  }
  position_ = std::min(position_, text_.size());
  token_ = text_.substr(start, position_ - start);
}

}  // namespace cushrink::emulator
