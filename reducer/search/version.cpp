#include "reducer/search/version.h"

#include <algorithm>

namespace cushrink {
namespace {

// The first and the last byte of a range that are not white space. Of an empty range, the byte after it.
std::pair<std::uint32_t, std::uint32_t> visible_ends(Range range, const Version& version) {
  constexpr std::string_view space = " \t\r\n";
  const std::string_view text = version.source.text(range);
  const std::size_t first = text.find_first_not_of(space);
  if (first != std::string_view::npos) return {range.begin + first, range.begin + text.find_last_not_of(space)};
  const auto begin = std::min<std::uint32_t>(range.begin, version.weight.bytes - 1);
  return {begin, range.empty() ? begin : range.end - 1};
}

struct Move {
  struct Moved {
    std::optional<Range> range;
    bool gone = false;  // Both ends are. Without a range otherwise, it was cut across.
  };

  std::optional<std::uint32_t> byte(std::uint32_t offset) const {
    if (offset >= from.weight.bytes) return {};
    return to.addresses.find(from.addresses.at(offset));
  }

  Moved point(std::uint32_t offset) const {
    if (const auto next = byte(offset)) return {Range{*next, *next}};
    if (const auto previous = byte(offset - 1)) return {Range{*previous + 1, *previous + 1}};
    return {.gone = true};
  }

  Moved operator()(Range range) const {
    if (range.empty()) return point(range.begin);
    const auto [first_visible, last_visible] = visible_ends(range, from);
    const auto first = byte(first_visible);
    const auto last = byte(last_visible);
    if (!first || !last || *first > *last) return {.gone = !first && !last};
    // White space at an end comes along if it is still there.
    const std::uint32_t before = first_visible - range.begin;
    const std::uint32_t after = range.end - 1 - last_visible;
    return {Range{byte(range.begin) == *first - before ? *first - before : *first,
                  (byte(range.end - 1) == *last + after ? *last + after : *last) + 1}};
  }

  const Version& from;
  const Version& to;
};

std::optional<Snippet> rebase(Snippet snippet, const Move& move) {
  for (Snippet::Piece& piece : snippet.pieces) {
    auto* range = std::get_if<Range>(&piece);
    if (range == nullptr) continue;
    const std::optional<Range> moved = range->empty() ? Range{} : move(*range).range;
    if (!moved) return {};
    *range = *moved;
  }
  return snippet;
}

std::uint64_t hash_range(Range range, const Version& version, std::uint64_t seed) {
  const auto [first, last] = visible_ends(range, version);
  const Address ends[] = {version.addresses.at(first), range.empty() ? 0 : version.addresses.at(last)};
  return stable_hash({reinterpret_cast<const char*>(ends), sizeof ends}, seed);
}

}  // namespace

Version::Version(Source text, Addresses known)
    : source(std::move(text)),
      id(stable_hash(source.text())),
      tokens(tokenize(source.text())),
      weight(weigh(source.text(), tokens)),
      addresses(std::move(known)) {}

Version::Version(Source start) : Version(std::move(start), {}) { addresses = Addresses(weight.bytes, id); }

Version::Version(const Version& base, const Splice& splice) : Version(base.source.apply(splice), {}) {
  addresses = base.addresses.after(splice, id);
}

const Replacement& main_replacement(const Edit& edit) {
  return *std::ranges::max_element(edit.replacements, {}, [](const Replacement& one) { return one.range.size(); });
}

std::optional<Edit> rebase(const Edit& edit, const Version& from, const Version& to) {
  if (from.id == to.id) return edit;
  const Move move{from, to};
  const Replacement& main = main_replacement(edit);
  Edit result;
  for (const Replacement& replacement : edit.replacements) {
    const auto [range, gone] = move(replacement.range);
    if (gone && &replacement != &main) continue;
    std::optional<Snippet> text = range ? rebase(replacement.text, move) : std::nullopt;
    if (!text) return {};
    result.replacements.push_back({*range, std::move(*text)});
  }
  return result;
}

EditKey key_of(const Edit& edit, const Version& version) {
  std::uint64_t hash = 0;
  for (const Replacement& replacement : edit.replacements) {
    hash = hash_range(replacement.range, version, hash);
    for (const Snippet::Piece& piece : replacement.text.pieces) {
      if (const auto* range = std::get_if<Range>(&piece)) {
        hash = hash_range(*range, version, hash);
      } else if (const auto& literal = std::get<std::string>(piece); !literal.empty()) {
        hash = stable_hash(literal, hash);
      }
    }
  }
  return {hash, version.addresses.at(visible_ends(main_replacement(edit).range, version).first)};
}

}  // namespace cushrink
