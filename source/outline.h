#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "source/dialect.h"
#include "source/tokens.h"

namespace cushrink {

// Such a file mostly has its headers in it, and each build of it is slow.
inline constexpr std::size_t tokens_of_a_large_file = 5000;

// The structure that brackets and semicolons give to any text, for code that Clang refuses. Comments are left out, and
// so are brackets that have no partner.
class Outline {
 public:
  // Tokens [begin, end).
  struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  Outline(const std::vector<Token>& tokens, Language language);

  Span all() const { return {0, tokens_.size()}; }
  const Token& operator[](std::size_t index) const { return *tokens_[index]; }
  // Empty past the end.
  std::string_view text(std::size_t index) const { return index < tokens_.size() ? tokens_[index]->text : ""; }
  Range range(Span span) const { return {tokens_[span.begin]->range.begin, tokens_[span.end - 1]->range.end}; }

  // Whether a pair of brackets opens here. Angle brackets count where they look like a template's.
  bool opens(std::size_t index) const { return closers_[index] != 0; }
  Span inside(std::size_t opener) const { return {opener + 1, closers_[opener]}; }
  // One `>>` may close two pairs, and each has its own half.
  Range closing_range(std::size_t opener) const { return closing_ranges_[opener]; }
  // The next token that is not inside brackets that open here.
  std::size_t after(std::size_t index) const { return (opens(index) ? closers_[index] : index) + 1; }
  // The same, but it passes a whole `requires (T t) { ... }`, whose braces are no body.
  std::size_t after_requirements(std::size_t index) const;
  // The first of the span's outermost tokens with this text, or its end.
  std::size_t find(Span span, std::string_view wanted) const;

  // The declarations, statements, labels and directives that make up the span.
  std::vector<Span> items(Span span) const;
  Span first_item(Span span) const { return {span.begin, std::min(item_end(span), span.end)}; }
  // What is inside the item's last pair of braces. Empty if it has none.
  Span body(Span item) const;
  // Visits the items of the text and of all bodies, parents first.
  void for_each_item(const std::function<void(Span item, int depth)>& visit) const;

 private:
  void match_brackets();
  std::size_t item_end(Span rest) const;
  bool is_one_line(std::size_t begin) const;
  bool continues_after_braces(Span so_far) const;

  std::vector<const Token*> tokens_;
  std::vector<std::size_t> closers_;  // For each token that opens a pair.
  std::vector<Range> closing_ranges_;
  bool is_ptx_;
};

}  // namespace cushrink
