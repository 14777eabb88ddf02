#include "source/tokens.h"

#include <algorithm>
#include <array>

namespace cushrink {
namespace {

using namespace std::string_view_literals;

// Longest first.
constexpr std::array operators = {
    "<<<"sv, ">>>"sv, "<<="sv, ">>="sv, "<=>"sv, "->*"sv, "..."sv, "::"sv, "->"sv, "++"sv,
    "--"sv,  "<<"sv,  ">>"sv,  "<="sv,  ">="sv,  "=="sv,  "!="sv,  "&&"sv, "||"sv, "+="sv,
    "-="sv,  "*="sv,  "/="sv,  "%="sv,  "&="sv,  "|="sv,  "^="sv,  "##"sv, ".*"sv,
};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_word(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

// The length of the token of each kind with which `rest` starts.

std::size_t length_through(std::string_view rest, std::string_view ending, std::size_t from) {
  const std::size_t at = rest.find(ending, from);
  return at == std::string_view::npos ? rest.size() : at + ending.size();
}

std::size_t line_comment_length(std::string_view rest) {
  std::size_t end = rest.find('\n');
  while (end != std::string_view::npos && rest[end - 1] == '\\') end = rest.find('\n', end + 1);
  return std::min(end, rest.size());
}

// A literal that is not closed ends with its line.
std::size_t quoted_length(std::string_view rest, std::size_t quote) {
  std::size_t at = quote + 1;
  while (at < rest.size() && rest[at] != '\n') {
    if (rest[at] == rest[quote]) return at + 1;
    at += rest[at] == '\\' ? 2 : 1;
  }
  return std::min(at, rest.size());
}

std::size_t raw_string_length(std::string_view rest, std::size_t quote) {
  constexpr std::size_t longest_delimiter = 16;
  const std::size_t delimiter = rest.substr(quote + 1, longest_delimiter + 1).find('(');
  if (delimiter == std::string_view::npos) return quoted_length(rest, quote);
  return length_through(rest, ")" + std::string(rest.substr(quote + 1, delimiter)) + '"', quote + delimiter + 2);
}

std::size_t number_length(std::string_view rest) {
  std::size_t at = 1;
  for (; at < rest.size(); ++at) {
    const char c = rest[at];
    const bool exponent_sign = (c == '+' || c == '-') && "eEpP"sv.find(rest[at - 1]) != std::string_view::npos;
    const bool separator = c == '\'' && at + 1 < rest.size() && is_word(rest[at + 1]);
    if (!is_word(c) && c != '.' && !exponent_sign && !separator) break;
  }
  return at;
}

std::size_t operator_length(std::string_view rest) {
  if (rest.size() == 1 || is_word(rest[1]) || is_space(rest[1])) return 1;
  const auto* found = std::ranges::find_if(
      operators, [&](std::string_view known) { return known.front() == rest.front() && rest.starts_with(known); });
  return found == operators.end() ? 1 : found->size();
}

struct Lexeme {
  Token::Kind kind;
  std::size_t length;
};

Lexeme quoted(std::string_view rest, std::size_t quote) {
  return {rest[quote] == '"' ? Token::Kind::string : Token::Kind::character, quoted_length(rest, quote)};
}

Lexeme word_or_prefixed_literal(std::string_view rest) {
  const std::size_t length = std::ranges::find_if_not(rest, is_word) - rest.begin();
  if (length < rest.size() && (rest[length] == '"' || rest[length] == '\'')) {
    std::string_view prefix = rest.substr(0, length);
    const bool raw = prefix.ends_with('R') && rest[length] == '"';
    if (raw) prefix.remove_suffix(1);
    if (prefix.empty() || prefix == "L" || prefix == "u" || prefix == "U" || prefix == "u8") {
      return raw ? Lexeme{Token::Kind::string, raw_string_length(rest, length)} : quoted(rest, length);
    }
  }
  return {Token::Kind::identifier, length};
}

Lexeme next_lexeme(std::string_view rest) {
  const char first = rest.front();
  if (is_digit(first) || (first == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return {Token::Kind::number, number_length(rest)};
  }
  if (is_word(first)) return word_or_prefixed_literal(rest);
  if (first == '"' || first == '\'') return quoted(rest, 0);
  if (rest.starts_with("//")) return {Token::Kind::comment, line_comment_length(rest)};
  if (rest.starts_with("/*")) return {Token::Kind::comment, length_through(rest, "*/", 2)};
  return {Token::Kind::punctuation, operator_length(rest)};
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  bool line_is_blank = true;
  bool in_directive = false;
  for (std::uint32_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("\\\n")) {
      at += 2;
    } else if (is_space(rest.front())) {
      if (rest.front() == '\n') {
        line_is_blank = true;
        in_directive = false;
      }
      ++at;
    } else {
      const auto [kind, length] = next_lexeme(rest);
      const auto end = static_cast<std::uint32_t>(at + length);
      in_directive = in_directive || (line_is_blank && rest.front() == '#');
      tokens.push_back({kind, {at, end}, rest.substr(0, length), in_directive, line_is_blank});
      line_is_blank = line_is_blank && kind == Token::Kind::comment;
      at = end;
    }
  }
  return tokens;
}

Size measure(std::string_view text) {
  Size size;
  std::uint32_t previous_end = 0;
  for (const Token& token : tokenize(text)) {
    if (token.kind == Token::Kind::comment) continue;
    const std::string_view gap = text.substr(previous_end, token.range.begin - previous_end);
    if (size.tokens++ == 0 || gap.find('\n') != std::string_view::npos) ++size.lines;
    size.lines += std::ranges::count(token.text, '\n');
    previous_end = token.range.end;
  }
  return size;
}

std::size_t count_device_tokens(std::string_view text) {
  std::vector<Token> tokens = tokenize(text);
  std::erase_if(tokens, [](const Token& token) { return token.kind == Token::Kind::comment; });
  std::size_t count = 0;
  bool in_include = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view next = i + 1 < tokens.size() ? tokens[i + 1].text : "";
    if (tokens[i].text == "int" && next == "main") break;
    if (tokens[i].starts_line) in_include = tokens[i].in_directive && next == "include";
    if (!in_include) ++count;
  }
  return count;
}

std::uint64_t token_hash(std::string_view text) { return token_hash(tokenize(text)); }

std::uint64_t token_hash(std::span<const Token> tokens) {
  std::uint64_t hash = 0;
  const Token* previous = nullptr;
  for (const Token& token : tokens) {
    if (token.kind == Token::Kind::comment) continue;
    // White space means something where it ends a directive, and between a macro's name and a parenthesis.
    if (previous != nullptr && previous->in_directive) {
      if (token.starts_line) {
        hash = stable_hash("\n", hash);
      } else if (token.text == "(" && previous - tokens.data() >= 2 && previous[-1].text == "define" &&
                 previous->range.end != token.range.begin) {
        hash = stable_hash(" ", hash);
      }
    }
    hash = stable_hash(token.text, hash);
    previous = &token;
  }
  return hash;
}

// FNV-1a, closed by a step that no byte makes, so that "a" then "b" differs from "ab".
std::uint64_t stable_hash(std::string_view bytes, std::uint64_t seed) {
  constexpr std::uint64_t basis = 0xcbf29ce484222325;
  constexpr std::uint64_t prime = 0x100000001b3;
  std::uint64_t hash = seed ^ basis;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * prime;
  return (hash ^ (hash >> 32)) * prime;
}

bool would_fuse(char left, char right) {
  if (is_word(left)) return is_word(right);
  if (left == '.' && is_digit(right)) return true;
  if (left == '/' && (right == '/' || right == '*')) return true;
  return std::ranges::any_of(operators, [&](std::string_view known) { return known[0] == left && known[1] == right; });
}

}  // namespace cushrink
