#pragma once

#include <span>

#include "source/tokens.h"

namespace cushrink {

// The first token that starts at or after the offset, and the last that starts before it. Comments are passed over. At
// either end of the text, the token has no text.
const Token& token_after(std::span<const Token> tokens, std::uint32_t offset);
const Token& token_before(std::span<const Token> tokens, std::uint32_t offset);

// The tokens that start in the range, comments included.
std::span<const Token> tokens_in(std::span<const Token> tokens, Range range);

}  // namespace cushrink
