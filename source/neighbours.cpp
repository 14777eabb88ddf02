#include "source/neighbours.h"

#include <algorithm>

namespace cushrink {
namespace {

constexpr Token no_token;

auto first_from(std::span<const Token> tokens, std::uint32_t offset) {
  return std::ranges::lower_bound(tokens, offset, {}, [](const Token& token) { return token.range.begin; });
}

bool is_code(const Token& token) { return token.kind != Token::Kind::comment; }

}  // namespace

const Token& token_after(std::span<const Token> tokens, std::uint32_t offset) {
  const auto found = std::find_if(first_from(tokens, offset), tokens.end(), is_code);
  return found == tokens.end() ? no_token : *found;
}

const Token& token_before(std::span<const Token> tokens, std::uint32_t offset) {
  const auto found = std::find_if(std::reverse_iterator(first_from(tokens, offset)), tokens.rend(), is_code);
  return found == tokens.rend() ? no_token : *found;
}

std::span<const Token> tokens_in(std::span<const Token> tokens, Range range) {
  return {first_from(tokens, range.begin), first_from(tokens, range.end)};
}

}  // namespace cushrink
