#include "passes/preprocessor/directives.h"

#include <algorithm>
#include <iterator>

namespace cushrink {

Directives::Directives(const Material& material) {
  if (std::ranges::none_of(material.tokens, &Token::in_directive)) return;
  std::ranges::copy_if(material.tokens, std::back_inserter(tokens_),
                       [](const Token& token) { return token.kind != Token::Kind::comment; });
  const auto is_past_the_line = [](const Token& token) { return !token.in_directive || token.starts_line; };
  for (auto hash = tokens_.begin(); hash != tokens_.end(); ++hash) {
    if (!hash->starts_directive()) continue;
    const TokenSpan line(hash, std::find_if(hash + 1, tokens_.end(), is_past_the_line));
    if (line.size() < 2) continue;
    Range range = range_of(line);
    if (material.source.text()[range.end] == '\n') ++range.end;
    directives_.push_back({line[1].text, line.subspan(2), range});
  }
}

Range range_of(TokenSpan tokens) {
  return tokens.empty() ? Range{} : Range{tokens.front().range.begin, tokens.back().range.end};
}

}  // namespace cushrink
