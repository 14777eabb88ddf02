#include "source/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <vector>

namespace cushrink {
namespace {

using Lines = std::vector<std::string_view>;  // Each with its newline.

constexpr std::size_t context = 3;

using Position = LineChange::Position;

Lines split_lines(std::string_view text) {
  Lines lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size())) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  }
  return lines;
}

// The nearest pair of equal lines, or the ends. It takes time in proportion to the lines that it skips.
Position next_match(const Lines& before, const Lines& after, Position from) {
  std::unordered_map<std::string_view, std::size_t> seen_before;
  std::unordered_map<std::string_view, std::size_t> seen_after;
  for (Position at = from; at.before < before.size() || at.after < after.size(); ++at.before, ++at.after) {
    if (at.before < before.size()) seen_before.emplace(before[at.before], at.before);
    if (at.after < after.size()) seen_after.emplace(after[at.after], at.after);
    const auto removed = at.before < before.size() ? seen_after.find(before[at.before]) : seen_after.end();
    const auto added = at.after < after.size() ? seen_before.find(after[at.after]) : seen_before.end();
    // Where both are as near, the longer rest has more to skip.
    const bool grows = after.size() - from.after > before.size() - from.before;
    if (added != seen_before.end() && (grows || removed == seen_after.end())) return {added->second, at.after};
    if (removed != seen_after.end()) return {at.before, removed->second};
  }
  return {before.size(), after.size()};
}

void append(std::string& out, char mark, const Lines& lines, std::size_t begin, std::size_t end) {
  for (std::size_t i = begin; i < end; ++i) {
    (out += mark) += lines[i];
    if (!lines[i].ends_with('\n')) out += "\n\\ No newline at end of file\n";
  }
}

// A tab tells patch where a name with spaces ends.
std::string ended(std::string_view name) { return std::string(name) + (name.find(' ') == name.npos ? "" : "\t"); }

std::string extent(std::size_t begin, std::size_t end) {
  return fmt::format("{},{}", begin == end ? begin : begin + 1, end - begin);
}

}  // namespace

std::vector<LineChange> find_changes(const Lines& before, const Lines& after) {
  std::vector<LineChange> changes;
  for (Position at; at.before < before.size() || at.after < after.size();) {
    if (at.before < before.size() && at.after < after.size() && before[at.before] == after[at.after]) {
      at = {at.before + 1, at.after + 1};
    } else {
      changes.push_back({at, next_match(before, after, at)});
      at = changes.back().end;
    }
  }
  return changes;
}

std::string unified_diff(std::string_view before_text, std::string_view after_text, std::string_view name,
                         std::string_view new_name) {
  if (before_text == after_text) return {};
  const Lines before = split_lines(before_text);
  const Lines after = split_lines(after_text);
  const std::vector<LineChange> changes = find_changes(before, after);
  std::string out = fmt::format("--- a/{}\n+++ b/{}\n", ended(name), ended(new_name.empty() ? name : new_name));
  for (auto first = changes.begin(); first != changes.end();) {
    auto last = first;
    while (last + 1 != changes.end() && last[1].begin.before - last->end.before <= 2 * context) ++last;
    const std::size_t lead = std::min(context, first->begin.before);
    const std::size_t trail = std::min(context, before.size() - last->end.before);
    out += fmt::format("@@ -{} +{} @@\n", extent(first->begin.before - lead, last->end.before + trail),
                       extent(first->begin.after - lead, last->end.after + trail));
    std::size_t line = first->begin.before - lead;
    for (; first <= last; line = first++->end.before) {
      append(out, ' ', before, line, first->begin.before);
      append(out, '-', before, first->begin.before, first->end.before);
      append(out, '+', after, first->begin.after, first->end.after);
    }
    append(out, ' ', before, line, line + trail);
  }
  return out;
}

}  // namespace cushrink
