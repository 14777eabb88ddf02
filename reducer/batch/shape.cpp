#include "reducer/batch/shape.h"

#include <algorithm>
#include <map>
#include <set>

namespace cushrink {
namespace {

constexpr std::size_t telling_length = 16;  // Tokens.

// Words that are not the user's to choose.
bool is_vocabulary(std::string_view word) {
  static const std::set<std::string_view> words = {
      "abs",       "asm",    "blockDim", "blockIdx", "bool",   "break",    "case",     "char",   "class",  "continue",
      "delete",    "do",     "double",   "else",     "fabs",   "fabsf",    "float",    "fma",    "fmaf",   "fmaxf",
      "fminf",     "for",    "goto",     "gridDim",  "if",     "int",      "long",     "main",   "max",    "min",
      "new",       "return", "short",    "signed",   "sizeof", "sqrt",     "sqrtf",    "struct", "switch", "template",
      "threadIdx", "union",  "unsigned", "virtual",  "void",   "volatile", "warpSize", "while"};
  return word.starts_with("__") || word.starts_with("atomic") || words.contains(word);
}

bool is_users_name(const Token& token) { return token.kind == Token::Kind::identifier && !is_vocabulary(token.text); }

bool ends_statement(const Token& token) { return token.text == ";" || token.text == "{" || token.text == "}"; }

bool ends_operand(const Token& token) {
  return token.kind != Token::Kind::punctuation || token.text == ")" || token.text == "]";
}

}  // namespace

Shapes::Shapes(Source source) : source_(std::move(source)), tokens_(tokenize(source_.text())) {
  std::erase_if(tokens_, [](const Token& token) { return token.kind == Token::Kind::comment || token.in_directive; });
  int depth = 0;  // Within a function.
  for (std::size_t i = 1; i < tokens_.size(); ++i) {
    const std::string_view before = tokens_[i - 1].text;
    const bool opens_body = before == ")" || before == "const" || before == "noexcept";
    if (tokens_[i].text == "{" && (depth > 0 || opens_body)) {
      if (depth == 0) functions_.push_back({i - 1, tokens_.size()});
      ++depth;
    } else if (tokens_[i].text == "}" && depth > 0) {
      if (depth == 1) functions_.back().end = i + 1;
      --depth;
    }
  }
}

std::string Shapes::shape(Span span) const {
  std::string text;
  bool in_assembly = false;
  for (std::size_t i = span.begin; i < span.end; ++i) {
    const Token& token = tokens_[i];
    in_assembly = token.text == "asm" || (in_assembly && token.text != ";");
    const bool is_sign = token.text == "-" && i > 0 && !ends_operand(tokens_[i - 1]) && i + 1 < span.end &&
                         tokens_[i + 1].kind == Token::Kind::number;
    if (is_sign || token.text == "{" || token.text == "}") continue;
    const bool is_kept = token.kind == Token::Kind::punctuation || is_vocabulary(token.text) ||
                         (in_assembly && token.kind == Token::Kind::string);
    text.append(text.empty() ? "" : " ").append(is_kept ? token.text : "_");
  }
  return text;
}

Shapes::Span Shapes::on_line(int line) const {
  const auto first_from = [&](std::uint32_t offset) -> std::size_t {
    const auto starts_before = [&](const Token& token) { return token.range.begin < offset; };
    return std::ranges::partition_point(tokens_, starts_before) - tokens_.begin();
  };
  const Range range = source_.line_range(line);
  return {first_from(range.begin), first_from(range.end)};
}

Shapes::Span Shapes::whole_statements(Span span) const {
  while (span.begin > 0 && !ends_statement(tokens_[span.begin - 1])) --span.begin;
  while (span.end < tokens_.size() && !ends_statement(tokens_[span.end - 1])) ++span.end;
  return span;
}

Shapes::Span Shapes::function_at(std::size_t token) const {
  const auto found = std::ranges::partition_point(functions_, [&](Span function) { return function.end <= token; });
  return found != functions_.end() && found->begin <= token ? *found : Span{token, token};
}

std::string Shapes::of_device_code() const {
  const auto is_main = [](const Token& type, const Token& name) { return type.text == "int" && name.text == "main"; };
  const std::size_t main = std::ranges::adjacent_find(tokens_, is_main) - tokens_.begin();
  return shape({0, main == 0 ? tokens_.size() : main});
}

std::string Shapes::of_statements(int line) const {
  const Span on = on_line(line);
  if (on.begin == on.end) return {};
  const Span statements = whole_statements(on);
  std::string text = shape(statements);
  if (statements.end - statements.begin >= telling_length) return text;
  std::set<std::string_view> names;
  for (std::size_t i = statements.begin; i < statements.end; ++i) {
    if (is_users_name(tokens_[i]) && (i == 0 || tokens_[i - 1].text != ".")) names.insert(tokens_[i].text);
  }
  for (std::size_t i = function_at(statements.begin).begin + 1; i < statements.begin; ++i) {
    const bool is_declared = tokens_[i - 1].kind == Token::Kind::identifier || tokens_[i - 1].text == "*";
    if (is_declared && names.erase(tokens_[i].text) > 0) text += " where " + shape(whole_statements({i, i + 1}));
  }
  return text;
}

std::string Shapes::of_function_with(const std::vector<int>& lines) const {
  std::map<std::size_t, int> counts;  // By the function's first token.
  for (const int line : lines) {
    const Span function = function_at(on_line(line).begin);
    const bool is_main = shape(whole_statements({function.begin, function.begin + 1})).starts_with("int main");
    if (function.begin != function.end && !is_main) ++counts[function.begin];
  }
  if (counts.empty()) return {};
  const auto most = std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; });
  return shape(function_at(most->first));
}

}  // namespace cushrink
