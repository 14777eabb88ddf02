#include "source/kept_regions.h"

#include "source/tokens.h"

namespace cushrink {

std::vector<Range> kept_regions(std::string_view text) {
  std::vector<Range> regions;
  if (text.find("cushrink: keep") == std::string_view::npos) return regions;
  bool open = false;
  for (const Token& token : tokenize(text)) {
    if (token.kind != Token::Kind::comment) continue;
    if (!open && token.text.find("cushrink: keep") != std::string_view::npos) {
      regions.push_back({token.range.begin, static_cast<std::uint32_t>(text.size())});
      open = true;
    } else if (open && token.text.find("cushrink: end") != std::string_view::npos) {
      regions.back().end = token.range.end;
      open = false;
    }
  }
  return regions;
}

}  // namespace cushrink
