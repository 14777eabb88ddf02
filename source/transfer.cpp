#include "source/transfer.h"

#include <algorithm>

#include "source/tokens.h"

namespace cushrink {
namespace {

class Places {
 public:
  Places(const Source& from, const Source& to)
      : from_(from), to_(to), from_tokens_(tokenize(from.text())), to_tokens_(tokenize(to.text())) {}

  // Between two tokens that touch, `holds_on` chooses the one before.
  std::uint32_t move(std::uint32_t offset, bool holds_on) {
    const auto next =
        std::ranges::lower_bound(from_tokens_, offset, {}, [](const Token& token) { return token.range.begin; });
    const bool starts_token = next != from_tokens_.end() && next->range.begin == offset;
    if (next == from_tokens_.begin() && !starts_token) return 0;
    const bool ends_token = next != from_tokens_.begin() && next[-1].range.end == offset;
    const Token& anchor = starts_token && !(ends_token && holds_on) ? *next : next[-1];
    const std::vector<const Token*> here = like(anchor, from_, from_tokens_);
    const std::vector<const Token*> there = like(anchor, to_, to_tokens_);
    const auto index = static_cast<std::size_t>(std::ranges::find(here, &anchor) - here.begin());
    is_lost = is_lost || index >= there.size();
    return is_lost ? 0 : there[index]->range.begin + std::min(offset - anchor.range.begin, anchor.range.size() + 1);
  }

  Range move(Range range) {
    const std::uint32_t end = move(range.end, true);
    const Range moved{range.empty() ? end : move(range.begin, false), end};
    is_lost = is_lost || moved.begin > moved.end;
    return moved;
  }

  bool is_lost = false;

 private:
  std::vector<const Token*> like(const Token& anchor, const Source& source, const std::vector<Token>& tokens) const {
    const Origin origin = from_.origin_at(anchor.range.begin);
    std::vector<const Token*> found;
    for (const Token& token : tokens) {
      if (origin.line != 0 && token.text == anchor.text && source.origin_at(token.range.begin) == origin)
        found.push_back(&token);
    }
    return found;
  }

  const Source& from_;
  const Source& to_;
  std::vector<Token> from_tokens_;
  std::vector<Token> to_tokens_;
};

}  // namespace

std::optional<Edit> transfer(const Edit& edit, const Source& from, const Source& to) {
  Places places(from, to);
  Edit moved = edit;
  for (Replacement& replacement : moved.replacements) {
    // What goes in front of one text goes in front of the other.
    if (replacement.range.end > 0) replacement.range = places.move(replacement.range);
    for (Snippet::Piece& piece : replacement.text.pieces) {
      if (auto* range = std::get_if<Range>(&piece)) *range = places.move(*range);
    }
  }
  return places.is_lost ? std::nullopt : std::optional(std::move(moved));
}

}  // namespace cushrink
