#include "oracle/capture/nvrtc_origins.h"

#include <algorithm>
#include <deque>
#include <set>

#include "support/errors.h"
#include "support/text.h"

namespace cushrink::capture {
namespace {

constexpr std::size_t most_entries = 20000;
constexpr std::size_t most_files = 2000;
constexpr std::uintmax_t largest_file = 1 << 20;

using Lines = std::vector<std::string_view>;

bool may_hold_kernels(const fs::path& file) {
  static const std::set<fs::path> suffixes{".cu", ".cuh", ".py", ".cpp", ".cc", ".c", ".h", ".hpp", ".rs", ".jl"};
  return suffixes.contains(file.extension());
}

bool is_own_folder(const fs::path& folder) {
  const std::string name = folder.filename();
  return !name.starts_with('.') && name != "site-packages" && name != "node_modules";
}

std::string_view without_indent(std::string_view line) {
  return line.substr(std::min(line.size(), line.find_first_not_of(" \t")));
}

struct Match {
  std::size_t in_text = 0;
  std::size_t in_file = 0;
  std::size_t lines = 0;
};

// A string's first and last lines may share theirs with its quotes.
Match longest_match(const Lines& text, const Lines& file) {
  Match best;
  for (std::size_t i = 0; i < text.size(); i++) {
    if (!contains_any(text[i], {"__global__"})) continue;
    for (std::size_t j = 0; j < file.size(); j++) {
      if (!contains_any(file[j], {without_indent(text[i])})) continue;
      Match match{i, j, 1};
      const auto same = [&](std::size_t a, std::size_t b) { return contains_any(file[b], {without_indent(text[a])}); };
      while (match.in_text > 0 && match.in_file > 0 && same(match.in_text - 1, match.in_file - 1))
        match = {match.in_text - 1, match.in_file - 1, match.lines + 1};
      while (match.in_text + match.lines < text.size() && match.in_file + match.lines < file.size() &&
             same(match.in_text + match.lines, match.in_file + match.lines))
        match.lines++;
      if (match.lines > best.lines) best = match;
    }
  }
  return best;
}

// One line of a source, with the text of another in its place.
Source line_of(const Source& source, std::size_t index, std::string_view text) {
  const Range line = source.line_range(static_cast<int>(index) + 1);
  const auto size = static_cast<std::uint32_t>(source.text().size());
  const auto begin = line.begin + static_cast<std::uint32_t>(source.text(line).find(without_indent(text)));
  const std::uint32_t end = begin + without_indent(text).size();
  const Edit edits[] = {
      Edit::remove({0, without_indent(source.text(line)) == without_indent(text) ? line.begin : begin}),
      Edit::remove({end, line.end}), Edit::remove({std::min(size, line.end + 1), size})};
  return source.apply(edits);
}

}  // namespace

Originals read_own_files(const fs::path& folder) {
  Originals files;
  std::size_t entries = 0;
  std::error_code ignored;
  for (std::deque<fs::path> folders{folder}; !folders.empty(); folders.pop_front()) {
    for (const auto& entry : fs::directory_iterator(folders.front(), ignored)) {
      if (++entries > most_entries || files.size() == most_files) return files;
      if (entry.is_directory(ignored) && !entry.is_symlink(ignored) && is_own_folder(entry)) folders.push_back(entry);
      if (!may_hold_kernels(entry) || entry.file_size(ignored) > largest_file) continue;
      const std::string name = entry.path().lexically_relative(folder);
      try {
        Source file = Source::load(entry, name);
        if (contains_any(file.text(), {"__global__"})) files.emplace_back(name, std::move(file));
      } catch (const UsageError&) {
        continue;
      }
    }
  }
  return files;
}

const Originals::value_type* trace_to_file(Source& text, const Originals& files) {
  const Lines lines = lines_of(text.text());
  const Originals::value_type* holder = nullptr;
  Match best;
  for (const auto& file : files) {
    const Match match = longest_match(lines, lines_of(file.second.text()));
    if (match.lines <= best.lines) continue;
    best = match;
    holder = &file;
  }
  if (holder == nullptr) return nullptr;
  std::vector<Source> parts;
  for (std::size_t i = 0; i < lines.size(); i++) {
    const bool is_held = i >= best.in_text && i < best.in_text + best.lines;
    parts.push_back(is_held ? line_of(holder->second, i - best.in_text + best.in_file, lines[i])
                            : line_of(text, i, lines[i]));
  }
  text = Source::join(parts);
  return holder;
}

}  // namespace cushrink::capture
