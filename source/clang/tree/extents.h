#pragma once

#include <string_view>
#include <vector>

#include "source/tokens.h"

namespace cushrink {

// Finds, among the tokens, the edges that Clang's tree leaves out.
class Extents {
 public:
  explicit Extents(std::string_view text) : text_(text), tokens_(tokenize(text)) {}

  std::string_view text(Range range) const { return text_.substr(range.begin, range.size()); }
  const Token& first_token(Range range) const;

  // With the token after it, if that is `next`.
  Range with_next(Range range, std::string_view next) const;
  // Up to the next `;` outside brackets, unless a bracket around the range closes first.
  Range through_semicolon(Range range) const;
  // With the #pragma lines just before it, and the line break before them.
  Range with_pragmas(Range range) const;
  // The tokens that lie between the two.
  Range between(Range left, Range right) const;
  // A type with the const and volatile on either side of it.
  Range with_qualifiers(Range range) const;
  // Where the `*` of `int *const p` is, given the name.
  std::uint32_t declarator_begin(std::uint32_t name) const;
  // The bracketed list that ends the range.
  Range last_list(Range range) const;
  // The `unsigned *` of `typedef unsigned *p;` or `using p = unsigned *;`. Empty for `typedef int a[2];`.
  Range aliased_type(Range declaration, Range name) const;

 private:
  std::string_view text_;
  std::vector<Token> tokens_;
};

}  // namespace cushrink
