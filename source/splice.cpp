#include "source/splice.h"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "source/tokens.h"

namespace cushrink {
namespace {

bool is_removal(const Replacement& replacement) {
  return std::ranges::all_of(replacement.text.pieces, [](const Snippet::Piece& piece) {
    return std::visit([](const auto& part) { return part.empty(); }, piece);
  });
}

// The replacements of the edits that go together.
class Plan {
 public:
  bool add(const Edit& edit) {
    if (!std::ranges::all_of(edit.replacements, [&](const Replacement& one) { return fits(one); })) return false;
    for (const Replacement& replacement : edit.replacements) {
      if (is_removal(replacement)) {
        add_removal(replacement.range);
      } else if (!swallowed(replacement.range) && !holds(replacement)) {
        rewrites_.emplace(replacement.range, &replacement.text);
      }
    }
    return true;
  }

  // Removals have no snippet.
  std::multimap<Range, const Snippet*> in_order() && {
    for (const Range removal : removals_) rewrites_.emplace(removal, nullptr);
    return std::move(rewrites_);
  }

 private:
  bool fits(const Replacement& replacement) const {
    const Range range = replacement.range;
    if (is_removal(replacement)) return range.empty() || (!cuts_rewrite(range.begin) && !cuts_rewrite(range.end));
    if (swallowed(range) || holds(replacement)) return true;
    return !last_before(removals_, range).overlaps(range) && !last_rewrite_before(range.end).overlaps(range);
  }

  // Of the ranges that begin before this one ends, only the last can tell whether any overlaps it.
  static Range last_before(const std::set<Range>& ranges, Range range) {
    const auto after = ranges.lower_bound({range.end, 0});
    return after == ranges.begin() ? Range{} : *std::prev(after);
  }

  Range last_rewrite_before(std::uint32_t offset) const {
    const auto after = rewrites_.lower_bound({offset, 0});
    return after == rewrites_.begin() ? Range{} : std::prev(after)->first;
  }

  bool cuts_rewrite(std::uint32_t offset) const { return last_rewrite_before(offset).end > offset; }

  bool swallowed(Range range) const {
    const Range removal = last_before(removals_, range);
    return removal.overlaps(range) && removal.contains(range);
  }

  bool holds(const Replacement& replacement) const {
    const auto [first, last] = rewrites_.equal_range(replacement.range);
    return std::any_of(first, last, [&](const auto& rewrite) { return *rewrite.second == replacement.text; });
  }

  void add_removal(Range range) {
    if (range.empty()) return;
    for (Range other = last_before(removals_, range); other.overlaps(range); other = last_before(removals_, range)) {
      removals_.erase(other);
      range = {std::min(range.begin, other.begin), std::max(range.end, other.end)};
    }
    removals_.insert(range);
    rewrites_.erase(rewrites_.upper_bound({range.begin, range.begin}), rewrites_.lower_bound({range.end, 0}));
  }

  std::set<Range> removals_;                       // Disjoint.
  std::multimap<Range, const Snippet*> rewrites_;  // Disjoint, also from the removals.
};

class Writer {
 public:
  Writer(std::string_view old_text, Splice& out) : old_text_(old_text), out_(out) {}

  void copy(Range from) {
    if (from.begin > from.end || from.end > old_text_.size()) throw std::out_of_range("an edit reaches past the text");
    if (from.empty()) return;
    if (!out_.parts.empty() && out_.parts.back().copied && out_.parts.back().from.end == from.begin) {
      out_.text += old_text_.substr(from.begin, from.size());
      out_.parts.back().from.end = from.end;
      out_.parts.back().to.end += from.size();
    } else {
      separate(old_text_[from.begin], from.begin);
      append(old_text_.substr(from.begin, from.size()), from, true);
    }
  }

  void write(const Snippet& snippet, Range replaced) {
    bool after_literal = false;
    for (const Snippet::Piece& piece : snippet.pieces) {
      if (const auto* range = std::get_if<Range>(&piece)) {
        copy(*range);
        after_literal = false;
      } else if (const auto& literal = std::get<std::string>(piece); !literal.empty()) {
        if (!after_literal) separate(literal.front(), replaced.begin);
        append(literal, replaced, false);
        after_literal = true;
      }
    }
  }

 private:
  void separate(char next, std::uint32_t offset) {
    if (!out_.text.empty() && would_fuse(out_.text.back(), next)) append(" ", {offset, offset}, false);
  }

  void append(std::string_view text, Range from, bool copied) {
    const auto begin = static_cast<std::uint32_t>(out_.text.size());
    out_.text += text;
    out_.parts.push_back({{begin, static_cast<std::uint32_t>(out_.text.size())}, from, copied});
  }

  std::string_view old_text_;
  Splice& out_;
};

}  // namespace

Splice splice(std::string_view text, std::span<const Edit> edits) {
  Splice result;
  Plan plan;
  for (const Edit& edit : edits) result.made.push_back(plan.add(edit));

  result.text.reserve(text.size());
  Writer writer(text, result);
  std::uint32_t offset = 0;
  for (const auto& [range, snippet] : std::move(plan).in_order()) {
    writer.copy({offset, std::max(offset, range.begin)});
    if (snippet != nullptr) writer.write(*snippet, range);
    offset = std::max(offset, range.end);
  }
  writer.copy({offset, static_cast<std::uint32_t>(text.size())});
  return result;
}

}  // namespace cushrink
