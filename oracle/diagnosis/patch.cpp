#include "oracle/diagnosis/patch.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <vector>

#include "source/splice.h"

namespace cushrink::cause {
namespace {

constexpr int wanted_context = 3;

// Whole lines of the source, and what takes their place.
struct Change {
  int first = 0;
  int last = 0;
  std::vector<std::string> lines;
};

class Patcher {
 public:
  explicit Patcher(const Source& source) : source_(source), line_count_(source.line_at(source.text().size() - 1)) {}

  std::vector<Change> changes_of(const Edit& edit) const {
    std::multimap<std::uint32_t, Replacement> sorted;
    for (const Replacement& replacement : edit.replacements) sorted.emplace(replacement.range.begin, replacement);
    std::vector<Change> changes;
    for (auto next = sorted.begin(); next != sorted.end();) {
      Change change{.first = source_.line_at(next->first)};
      change.last = change.first;
      Edit part;
      for (; next != sorted.end() && source_.line_at(next->first) <= change.last + 1; ++next) {
        change.last = std::max(change.last, source_.line_at(next->second.range.end));
        part.replacements.push_back(next->second);
      }
      const std::string text = splice(source_.text(), {&part, 1}).text;
      const std::size_t before = source_.line_range(change.first).begin;
      const std::size_t after = source_.text().size() - source_.line_range(change.last).end;
      std::istringstream lines(text.substr(before, text.size() - before - after));
      for (std::string line; std::getline(lines, line);) change.lines.push_back(line);
      changes.push_back(std::move(change));
    }
    return changes;
  }

  Origin origin(int line) const { return source_.origin_at(source_.line_range(line).begin); }

  // Whether these lines follow each other in one file of the user's too.
  bool are_consecutive(int first, int last) const {
    if (first < 1 || last > line_count_) return false;
    Origin expected = origin(first);
    for (int line = first; line <= last; line++, expected.line++) {
      if (expected.line == 0 || origin(line) != expected) return false;
    }
    return true;
  }

  // `growth` is the number of lines that the file's earlier hunks have added.
  std::string hunk(std::span<const Change> changes, int& growth) const {
    const int first = changes.front().first;
    const int last = changes.back().last;
    // patch takes a hunk with less context on one side for one at that end of the file.
    int context = wanted_context;
    while (!are_consecutive(first - context, last + context)) context--;
    std::string body;
    int line = first - context;
    int added = 0;
    for (const Change& change : changes) {
      for (; line < change.first; line++) body += marked(' ', line);
      for (; line <= change.last; line++, added--) body += marked('-', line);
      for (const std::string& text : change.lines) body += "+" + text + "\n";
      added += static_cast<int>(change.lines.size());
    }
    for (; line <= last + context; line++) body += marked(' ', line);
    const int start = origin(first).line - context;
    const int size = last - first + 1 + 2 * context;
    growth += added;
    return fmt::format("@@ -{},{} +{},{} @@\n{}", start, size, start + growth - added, size + added, body);
  }

 private:
  std::string marked(char mark, int line) const {
    return fmt::format("{}{}\n", mark, source_.text(source_.line_range(line)));
  }

  const Source& source_;
  int line_count_;
};

}  // namespace

Edit with_every_insertion(const Edit& edit) {
  Edit joined;
  std::map<std::uint32_t, Snippet> insertions;
  for (const Replacement& replacement : edit.replacements) {
    if (replacement.range.empty()) {
      insertions[replacement.range.begin] += replacement.text;
    } else {
      joined.replacements.push_back(replacement);
    }
  }
  for (const auto& [offset, text] : insertions) joined += Edit::insert(offset, text);
  return joined;
}

std::string make_patch(const Source& source, const Edit& edit) {
  const Patcher patcher(source);
  const std::vector<Change> changes = patcher.changes_of(edit);
  std::map<std::string, std::pair<std::string, int>> files;
  for (auto first = changes.begin(); first != changes.end();) {
    if (!patcher.are_consecutive(first->first, first->last)) return {};
    auto end = std::next(first);
    while (end != changes.end() && end->first - std::prev(end)->last <= 2 * wanted_context + 1 &&
           patcher.are_consecutive(first->first, end->last)) {
      ++end;
    }
    auto& [hunks, growth] = files[patcher.origin(first->first).file];
    hunks += patcher.hunk({first, end}, growth);
    first = end;
  }
  std::string patch;
  for (const auto& [name, file] : files) {
    // A tab tells patch where a name with spaces ends.
    const char* end_of_name = name.find(' ') == std::string::npos ? "" : "\t";
    patch += fmt::format("--- a/{0}{1}\n+++ b/{0}{1}\n{2}", name, end_of_name, file.first);
  }
  return patch;
}

}  // namespace cushrink::cause
