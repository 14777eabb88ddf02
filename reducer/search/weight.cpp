#include "reducer/search/weight.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>

namespace cushrink {
namespace {

// Logarithmic, so that counting a large number down by one is no progress.
std::size_t magnitude_of(std::string_view number) {
  const double value = std::min(std::strtod(std::string(number).c_str(), nullptr), 1e300);
  return static_cast<std::size_t>(256 * std::log2(1 + value));
}

}  // namespace

Weight weigh(std::string_view text, std::span<const Token> tokens) {
  Weight weight{.bytes = text.size()};
  for (const Token& token : tokens) {
    weight.token_bytes += token.text.size();
    if (token.kind != Token::Kind::comment) ++weight.tokens;
    if (token.kind == Token::Kind::identifier) ++weight.names;
    if (token.kind == Token::Kind::number) weight.magnitude += magnitude_of(token.text);
  }
  return weight;
}

}  // namespace cushrink
