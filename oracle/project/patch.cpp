#include "oracle/project/patch.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "oracle/project/clashes.h"
#include "source/diff.h"
#include "source/file_form.h"
#include "support/files.h"
#include "support/text.h"

namespace cushrink {
namespace {

struct Line {
  std::string_view text;
  Origin origin;
  std::string key;  // Equal lines from two places are not the same line.
};

// What takes the place of one line.
struct Rewrite {
  std::string_view old_text;
  std::vector<std::string_view> new_lines;

  bool operator==(const Rewrite&) const = default;
};

using FileRewrites = std::map<int, Rewrite>;  // By line.

std::vector<Line> lines_with_origins(const Source& source) {
  std::vector<Line> lines;
  for (const std::string_view text : lines_of(source.text())) {
    const Origin origin = source.origin_at(text.data() - source.text().data());
    lines.push_back({text, origin, fmt::format("{}:{}:{}", origin.file, origin.line, text)});
  }
  return lines;
}

std::vector<std::string_view> keys_of(const std::vector<Line>& lines) {
  std::vector<std::string_view> keys(lines.size());
  std::ranges::transform(lines, keys.begin(), [](const Line& line) -> std::string_view { return line.key; });
  return keys;
}

// The rewrites by position in `before`. A new line goes with the old one whose origin it has taken.
std::map<std::size_t, Rewrite> find_rewrites(const std::vector<Line>& before, const std::vector<Line>& after) {
  std::map<std::size_t, Rewrite> rewrites;
  const auto rewrite_of = [&](std::size_t at) -> std::vector<std::string_view>& {
    return rewrites.try_emplace(at, Rewrite{before[at].text, {before[at].text}}).first->second.new_lines;
  };
  for (const auto& [begin, end] : find_changes(keys_of(before), keys_of(after))) {
    for (std::size_t old = begin.before; old < end.before; ++old) rewrite_of(old).clear();
    std::size_t home = begin.before;
    const bool only_adds = begin.before == end.before;
    const bool follows =
        only_adds && home > 0 && (home == before.size() || before[home - 1].origin == after[begin.after].origin);
    if (follows) --home;
    // The joiner's own lines are in no file.
    while (only_adds && before[home].origin.line == 0 && home + 1 < before.size()) ++home;
    for (std::size_t added = begin.after; added < end.after; ++added) {
      for (std::size_t old = home; old < end.before && !only_adds; ++old) {
        if (before[old].origin != after[added].origin) continue;
        home = old;
        break;
      }
      std::vector<std::string_view>& lines = rewrite_of(home);
      lines.insert(only_adds && !follows ? lines.end() - 1 : lines.end(), after[added].text);
    }
  }
  return rewrites;
}

// Nothing if the file does not hold the lines that are to change.
std::optional<std::string> rewritten(const std::string& bytes, const FileRewrites& rewrites) {
  const FileForm form(bytes);
  if (std::cmp_greater(rewrites.rbegin()->first, form.lines.size())) return {};
  std::string result(form.byte_order_mark);
  int number = 0;
  for (const auto& [text, end] : form.lines) {
    const auto found = rewrites.find(++number);
    if (found == rewrites.end()) {
      result.append(text).append(end);
      continue;
    }
    // The joiner may have taken a part of the line away, such as an #include before a comment.
    const std::string old_text = with_own_names(found->second.old_text, bytes);
    const std::size_t start = text.rfind(old_text);
    if (start == std::string_view::npos) return {};
    if (found->second.new_lines.empty() && old_text == text) continue;
    const std::string joined = fmt::to_string(fmt::join(found->second.new_lines, form.end_near(number)));
    result.append(text.substr(0, start)).append(with_own_names(joined, bytes));
    result.append(text.substr(start + old_text.size())).append(end);
  }
  return result;
}

// Definitions that are put before the whole program belong in the one file that uses them.
void move_definitions_to_their_use(std::map<std::size_t, Rewrite>& rewrites, const std::vector<Line>& before) {
  if (rewrites.size() < 2) return;
  auto& [top, first] = *rewrites.begin();
  const auto first_of = [&](const auto& fits) -> std::size_t {
    return std::ranges::find_if(before, fits) - before.begin();
  };
  const bool is_at_start = top == first_of([](const Line& line) { return line.origin.line != 0; });
  if (!is_at_start || first.new_lines.size() < 2 || first.new_lines.back() != first.old_text) return;
  const std::string& file = before[std::next(rewrites.begin())->first].origin.file;
  const auto lies_there = [&](const auto& rewrite) { return before[rewrite.first].origin.file == file; };
  if (before[top].origin.file == file || !std::all_of(std::next(rewrites.begin()), rewrites.end(), lies_there)) return;
  const std::size_t home = first_of([&](const Line& line) { return line.origin.file == file; });
  auto& lines = rewrites.try_emplace(home, Rewrite{before[home].text, {before[home].text}}).first->second.new_lines;
  lines.insert(lines.begin(), first.new_lines.begin(), first.new_lines.end() - 1);
  rewrites.erase(rewrites.begin());
}

}  // namespace

Patch patch_between(const Source& before, const Source& after, const fs::path& project_folder) {
  const std::vector<Line> old_lines = lines_with_origins(before);
  if (old_lines.empty()) return {};
  std::map<std::size_t, Rewrite> rewrites = find_rewrites(old_lines, lines_with_origins(after));
  move_definitions_to_their_use(rewrites, old_lines);

  // Neither tool follows a link or goes up with `..`.
  std::map<fs::path, FileRewrites> files;
  Patch patch{.folder = fs::weakly_canonical(fs::current_path() / project_folder)};
  for (const auto& [position, rewrite] : rewrites) {
    const Origin& origin = old_lines[position].origin;
    std::error_code missing;
    const fs::path file = fs::canonical(project_folder / origin.file, missing);
    if (origin.line == 0 || missing) return {};
    // A header that was included twice cannot change in two ways.
    if (files[file].try_emplace(origin.line, rewrite).first->second != rewrite) return {};
    while (*file.lexically_relative(patch.folder).begin() == "..") patch.folder = patch.folder.parent_path();
  }
  for (const auto& [file, of_file] : files) {
    const std::string bytes = read_file(file);
    const std::optional<std::string> changed = rewritten(bytes, of_file);
    if (!changed) return {};
    patch.text += unified_diff(bytes, *changed, file.lexically_relative(patch.folder).string());
  }
  return patch;
}

}  // namespace cushrink
