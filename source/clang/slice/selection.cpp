#include "source/clang/slice/selection.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace cushrink {
namespace {

bool is_comment(const Token& token) { return token.kind == Token::Kind::comment; }

bool is_directive(std::span<const Token> line, std::string_view start) {
  return line.size() > 1 && line[1].text.starts_with(start);
}

bool opens_attribute(const Token& token) {
  return token.text == "[" || token.text == "(" || token.text == "__attribute__";
}

}  // namespace

Selection::Selection(std::string_view text, std::vector<Range> skipped)
    : text_(text), tokens_(tokenize(text)), skipped_(std::move(skipped)) {
  for (const Token& token : tokens_) kept_.push_back(token.in_directive);
}

std::size_t Selection::index_at(std::uint32_t offset) const {
  return std::ranges::upper_bound(tokens_, offset, {}, [](const Token& token) { return token.range.end; }) -
         tokens_.begin();
}

std::span<const Token> Selection::directive_at(std::size_t index) const {
  std::size_t end = index + 1;
  while (end < tokens_.size() && tokens_[end].in_directive && !tokens_[end].starts_line) end++;
  return std::span(tokens_).subspan(index, end - index);
}

bool Selection::is_code(std::size_t index) const { return !tokens_[index].in_directive && !is_comment(tokens_[index]); }

std::uint32_t Selection::end_of_token(std::uint32_t offset) const {
  return tokens_[std::min(index_at(offset), tokens_.size() - 1)].range.end;
}

std::uint32_t Selection::end_of_next(std::string_view token, std::uint32_t offset) const {
  std::size_t index = index_at(offset);
  while (index + 1 < tokens_.size() && (!is_code(index) || tokens_[index].text != token)) index++;
  return tokens_[std::min(index, tokens_.size() - 1)].range.end;
}

Range Selection::declaration(std::uint32_t first, std::uint32_t last, bool needs_semicolon) const {
  std::size_t begin = index_at(first);
  while (begin > 0 && is_code(begin - 1) && opens_attribute(tokens_[begin - 1])) begin--;
  while (begin > 0 && is_comment(tokens_[begin - 1]) && tokens_[begin - 1].starts_line) begin--;
  std::size_t end = index_at(needs_semicolon ? end_of_next(";", last) : end_of_token(last));
  while (end < tokens_.size() && is_code(end) && tokens_[end].text == ";") end++;
  while (end < tokens_.size() && is_comment(tokens_[end]) && !tokens_[end].starts_line) end++;
  return {tokens_[begin].range.begin, tokens_[end - 1].range.end};
}

Range Selection::initialiser_after(std::uint32_t offset) const {
  std::optional<std::uint32_t> begin;
  int depth = 0;
  for (const Token& token : std::span(tokens_).subspan(index_at(offset))) {
    const std::string_view text = token.text;
    if (depth == 0 && (text == "," || text == ";")) return {begin.value_or(token.range.begin), token.range.begin};
    if (depth == 0 && !begin && (text == "=" || text == "{")) begin = token.range.begin;
    depth += (text == "(" || text == "[" || text == "{") - (text == ")" || text == "]" || text == "}");
  }
  return {offset, offset};
}

void Selection::keep(Range range) {
  for (std::size_t i = index_at(range.begin), end = index_at(range.end); i < end; i++) kept_[i] = true;
}

void Selection::drop(Range range, bool with_pragmas) {
  bool in_pragma = false;
  for (std::size_t i = index_at(range.begin), end = index_at(range.end); i < end; i++) {
    if (tokens_[i].starts_directive()) in_pragma = is_directive(directive_at(i), "pragma");
    if (!tokens_[i].in_directive || (with_pragmas && in_pragma)) kept_[i] = false;
  }
}

Selection::Names Selection::identifiers() const {
  Names names;
  for (std::size_t i = 0; i < tokens_.size(); i++) {
    if (kept_[i] && tokens_[i].kind == Token::Kind::identifier) names.insert(tokens_[i].text);
  }
  for (const Range copy : copies_) {
    for (std::size_t i = index_at(copy.begin), end = index_at(copy.end); i < end; i++) names.insert(tokens_[i].text);
  }
  return names;
}

Selection::Names Selection::skipped_identifiers() const {
  Names names;
  for (const Range branch : skipped_) {
    for (std::size_t i = index_at(branch.begin), end = index_at(branch.end); i < end; i++) {
      if (kept_[i] && is_code(i)) names.insert(tokens_[i].text);
    }
  }
  return names;
}

bool Selection::sibling_branch_stays(Range branch) const {
  std::size_t first = index_at(branch.begin);
  if (is_directive(directive_at(first), "el")) {
    while (first > 0 && !is_code(first)) first--;
    return is_code(first) && kept_[first];
  }
  std::size_t last = index_at(branch.end) - 1;
  while (last > first && !tokens_[last].starts_directive()) last--;
  if (!is_directive(directive_at(last), "el")) return false;
  while (last + 1 < tokens_.size() && !is_code(last)) last++;
  return is_code(last) && kept_[last];
}

void Selection::drop_unused_macros() {
  // A macro without parameters may configure a header that is included after it.
  std::vector<std::span<const Token>> unused;
  bool include_follows = false;
  for (std::size_t i = tokens_.size(); i-- > 0;) {
    if (!tokens_[i].starts_directive()) continue;
    const auto line = directive_at(i);
    include_follows |= is_directive(line, "include");
    if (!is_directive(line, "define") || line.size() < 3) continue;
    const bool has_parameters = text_.substr(line[2].range.end).starts_with('(');
    if (include_follows && !has_parameters) continue;
    unused.push_back(line);
    std::fill_n(kept_.begin() + static_cast<std::ptrdiff_t>(i), line.size(), false);
  }
  Names names = identifiers();
  bool pastes = false;  // Then any name may come into being.
  const auto restore_if_used = [&](std::span<const Token> line) {
    if (!pastes && !names.contains(line[2].text)) return false;
    keep({line.front().range.begin, line.back().range.end});
    for (const Token& token : line) names.insert(token.text);
    pastes = names.contains("##");
    return true;
  };
  while (std::erase_if(unused, restore_if_used) > 0) continue;
}

void Selection::settle_preprocessor() {
  for (const Range branch : skipped_) {
    if (sibling_branch_stays(branch)) keep(branch);
  }
  drop_unused_macros();
}

// Takes whole lines where the tokens have them to themselves, with the blank lines after them.
Range Selection::removal(std::size_t first, std::size_t last) const {
  const std::size_t before = first == 0 ? 0 : tokens_[first - 1].range.end;
  const std::size_t after = last + 1 == tokens_.size() ? text_.size() : tokens_[last + 1].range.begin;
  const std::size_t line_before = text_.substr(0, tokens_[first].range.begin).rfind('\n') + 1;
  const std::size_t line_after = text_.substr(0, after).rfind('\n') + 1;
  const bool starts_line = first == 0 || line_before > before;
  if (!starts_line || line_after <= tokens_[last].range.end)
    return {tokens_[first].range.begin, tokens_[last].range.end};
  return {static_cast<std::uint32_t>(line_before), static_cast<std::uint32_t>(line_after)};
}

Edit Selection::removals() const {
  Edit edit;
  for (std::size_t first = 0; first < tokens_.size(); first++) {
    if (kept_[first]) continue;
    std::size_t last = first;
    while (last + 1 < tokens_.size() && !kept_[last + 1]) last++;
    edit += Edit::remove(removal(first, last));
    first = last;
  }
  return edit;
}

}  // namespace cushrink
