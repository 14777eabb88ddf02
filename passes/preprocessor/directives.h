#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "passes/pass.h"

namespace cushrink {

using TokenSpan = std::span<const Token>;

struct Directive {
  std::string_view word;  // `define`, `if`...
  TokenSpan operands;
  Range range;  // With the line break that ends it.

  std::string_view operand(std::size_t index) const { return index < operands.size() ? operands[index].text : ""; }
};

// A text's preprocessor lines. Their operands point into this object.
class Directives {
 public:
  explicit Directives(const Material& material);
  Directives(const Directives&) = delete;
  Directives& operator=(const Directives&) = delete;

  const std::vector<Directive>& all() const { return directives_; }
  // All tokens of the text but its comments. None if it has no directive.
  TokenSpan tokens() const { return tokens_; }

 private:
  std::vector<Token> tokens_;
  std::vector<Directive> directives_;
};

// From the first token to the last.
Range range_of(TokenSpan tokens);

}  // namespace cushrink
