#include "source/clang/tree/extents.h"

#include <algorithm>

#include "source/neighbours.h"

namespace cushrink {
namespace {

int depth_change(const Token& token) {
  if (token.in_directive) return 0;
  const std::string_view text = token.text;
  return (text == "(" || text == "[" || text == "{") - (text == ")" || text == "]" || text == "}");
}

bool is_qualifier(const Token& token) {
  const std::string_view text = token.text;
  return text == "const" || text == "volatile" || text == "restrict" || text.starts_with("__restrict");
}

}  // namespace

const Token& Extents::first_token(Range range) const { return token_after(tokens_, range.begin); }

Range Extents::with_next(Range range, std::string_view next) const {
  const Token& token = token_after(tokens_, range.end);
  return !range.empty() && token.text == next ? Range{range.begin, token.range.end} : range;
}

Range Extents::through_semicolon(Range range) const {
  if (range.empty() || token_before(tokens_, range.end).text == ";") return range;
  int depth = 0;
  for (const Token& token : tokens_in(tokens_, {range.end, static_cast<std::uint32_t>(text_.size())})) {
    depth += depth_change(token);
    if (depth < 0) break;
    if (depth == 0 && token.text == ";" && !token.in_directive) return {range.begin, token.range.end};
  }
  return range;
}

Range Extents::with_pragmas(Range range) const {
  while (!range.empty()) {
    const Token* hash = &token_before(tokens_, range.begin);
    if (!hash->in_directive) break;
    while (!hash->starts_directive()) hash = &token_before(tokens_, hash->range.begin);
    const std::size_t line_break = text_.rfind('\n', hash->range.begin);
    if (token_after(tokens_, hash->range.end).text != "pragma" || line_break == std::string_view::npos) break;
    range.begin = line_break;
  }
  return range;
}

Range Extents::between(Range left, Range right) const {
  if (left.empty() || right.empty()) return {};
  return {token_after(tokens_, left.end).range.begin, token_before(tokens_, right.begin).range.end};
}

Range Extents::with_qualifiers(Range range) const {
  if (range.empty()) return range;
  while (is_qualifier(token_before(tokens_, range.begin))) range.begin = token_before(tokens_, range.begin).range.begin;
  while (is_qualifier(token_after(tokens_, range.end))) range.end = token_after(tokens_, range.end).range.end;
  return range;
}

std::uint32_t Extents::declarator_begin(std::uint32_t name) const {
  std::uint32_t begin = name;
  for (const Token* token = &token_before(tokens_, name);; token = &token_before(tokens_, token->range.begin)) {
    const std::string_view text = token->text;
    if (text == "*" || text == "&" || text == "&&" || text == "(") {
      begin = token->range.begin;
    } else if (!is_qualifier(*token)) {
      return begin;
    }
  }
}

Range Extents::last_list(Range range) const {
  const std::span<const Token> tokens = tokens_in(tokens_, range);
  int depth = 0;
  for (auto token = tokens.rbegin(); token != tokens.rend(); ++token) {
    depth += depth_change(*token);
    if (depth >= 0) return token == tokens.rbegin() ? Range{} : Range{token->range.begin, range.end};
  }
  return {};
}

Range Extents::aliased_type(Range declaration, Range name) const {
  const Token& after_name = token_after(tokens_, name.end);
  if (after_name.text == "=") {
    return {token_after(tokens_, after_name.range.end).range.begin,
            token_before(tokens_, declaration.end - 1).range.end};
  }
  const Token& first = first_token(declaration);
  if (first.text != "typedef" || after_name.text != ";") return {};
  return {token_after(tokens_, first.range.end).range.begin, token_before(tokens_, name.begin).range.end};
}

}  // namespace cushrink
