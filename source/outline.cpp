#include "source/outline.h"

#include <algorithm>
#include <initializer_list>

namespace cushrink {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

std::string_view opener_of(std::string_view closer) {
  return closer == ")" ? "(" : closer == "]" ? "[" : closer == "}" ? "{" : "";
}

}  // namespace

Outline::Outline(const std::vector<Token>& tokens, Language language) : is_ptx_(language == Language::ptx) {
  for (const Token& token : tokens) {
    if (token.kind != Token::Kind::comment) tokens_.push_back(&token);
  }
  match_brackets();
}

void Outline::match_brackets() {
  closers_.resize(tokens_.size());
  closing_ranges_.resize(tokens_.size());
  std::vector<std::size_t> open;
  const auto top_is = [&](std::string_view opener) { return !open.empty() && text(open.back()) == opener; };
  const auto close = [&](std::size_t closer, std::uint32_t character) {
    const std::uint32_t offset = tokens_[closer]->range.begin + character;
    closing_ranges_[open.back()] = {offset, offset + 1};
    closers_[open.back()] = closer;
    open.pop_back();
  };
  for (std::size_t i = 0; i < tokens_.size(); ++i) {
    const std::string_view word = text(i);
    if (tokens_[i]->kind != Token::Kind::punctuation || tokens_[i]->in_directive) continue;
    const bool after_name = i > 0 && tokens_[i - 1]->kind == Token::Kind::identifier && text(i - 1) != "operator";
    if (is_one_of(word, {"(", "[", "{"}) || (word == "<" && after_name)) {
      open.push_back(i);
    } else if (is_one_of(word, {">", ">>", ">>>"})) {
      for (std::uint32_t half = 0; half < word.size() && top_is("<"); ++half) close(i, half);
    } else if (word == ";" || !opener_of(word).empty()) {
      while (top_is("<")) open.pop_back();  // They were comparisons.
      if (top_is(opener_of(word))) close(i, 0);
    }
  }
}

std::size_t Outline::find(Span span, std::string_view wanted) const {
  std::size_t at = span.begin;
  while (at < span.end && text(at) != wanted) at = after(at);
  return std::min(at, span.end);
}

bool Outline::is_one_line(std::size_t begin) const {
  if (tokens_[begin]->in_directive) return true;
  return is_ptx_ && text(begin) == "." &&
         is_one_of(text(begin + 1), {"version", "target", "address_size", "loc", "file"});
}

std::size_t Outline::after_requirements(std::size_t index) const {
  const bool is_operand = index > 0 && is_one_of(text(index - 1), {"requires", "&&", "||", "=", "!"});
  if (!is_operand || text(index) != "requires") return after(index);
  const std::size_t braces = text(index + 1) == "(" ? after(index + 1) : index + 1;
  return after(text(braces) == "{" ? braces : index);
}

bool Outline::continues_after_braces(Span so_far) const {
  if (is_one_of(text(so_far.end), {";", ",", "else", "catch"})) return true;
  if (is_ptx_) return false;
  if (text(so_far.begin) == "do" || is_one_of(text(so_far.end), {".", "=", "?"})) return true;
  // `typedef struct { } name;` goes on, and so does a constructor after `member{1}`.
  bool is_type = false;
  for (std::size_t at = so_far.begin; at < so_far.end; at = after_requirements(at)) {
    if (is_one_of(text(at), {"struct", "class", "union", "enum", "="})) is_type = text(at - 1) != "operator";
    if (text(at) == "(" && after(at) + 1 < so_far.end && !text(at - 1).starts_with("__")) is_type = false;
    if (text(at) == ":" && is_one_of(text(at - 1), {")", "noexcept"}) && text(so_far.end) == "{") return true;
  }
  return is_type;
}

std::size_t Outline::item_end(Span rest) const {
  std::size_t at = rest.begin;
  if (is_one_line(at)) {
    for (++at; at < rest.end && !tokens_[at]->starts_line;) ++at;
    return at;
  }
  if (text(at + 1) == ":" && text(at + 2) != ":") return at + 2;
  while (at < rest.end) {
    const std::string_view word = tokens_[at]->in_directive ? "" : text(at);
    at = after_requirements(at);
    if (word == ";" && text(at) != "else") break;
    if (word == "{" && !continues_after_braces({rest.begin, at})) break;
  }
  return at;
}

std::vector<Outline::Span> Outline::items(Span span) const {
  std::vector<Span> found;
  for (; span.begin < span.end; span.begin = found.back().end) {
    found.push_back(first_item(span));
  }
  return found;
}

Outline::Span Outline::body(Span item) const {
  Span found;
  for (std::size_t at = item.begin; at < item.end; at = after(at)) {
    if (text(at) == "{" && opens(at)) found = inside(at);
  }
  return found;
}

void Outline::for_each_item(const std::function<void(Span item, int depth)>& visit) const {
  const std::function<void(Span, int)> descend = [&](Span span, int depth) {
    for (const Span item : items(span)) {
      visit(item, depth);
      if (is_ptx_ && depth > 0 && text(item.begin) != "{") continue;  // Braces in an instruction make a vector.
      for (std::size_t at = item.begin; at < item.end; at = after(at)) {
        if (text(at) == "{" && opens(at)) descend(inside(at), depth + 1);
      }
    }
  };
  descend(all(), 0);
}

}  // namespace cushrink
