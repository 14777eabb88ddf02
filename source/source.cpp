#include "source/source.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "source/splice.h"
#include "support/bytes_as_text.h"

namespace cushrink {
namespace {

// The bytes from `begin` up to the next run come from one original line.
struct Run {
  std::uint32_t begin = 0;
  std::uint32_t file = 0;
  int line = 0;
};

// A literal that `undo` takes back.
struct Mark {
  Range range;
  std::string before;
};

using Files = std::vector<std::string>;

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

void add_run(std::vector<Run>& runs, Run run) {
  if (runs.empty() || runs.back().file != run.file || runs.back().line != run.line) runs.push_back(run);
}

std::vector<std::uint32_t> find_line_starts(const std::string& text) {
  std::vector<std::uint32_t> starts{0};
  for (std::size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1)) {
    starts.push_back(at + 1);
  }
  return starts;
}

}  // namespace

struct Source::Data {
  std::string text;
  std::shared_ptr<const Files> files;
  std::vector<Run> runs;  // Never empty, and the first begins at 0.
  std::vector<std::uint32_t> line_starts;
  std::vector<Mark> marks;

  std::vector<Run>::const_iterator run_at(std::uint32_t offset) const {
    return std::prev(std::ranges::upper_bound(runs, offset, {}, &Run::begin));
  }
  Origin origin(const Run& run) const { return run.line == 0 ? Origin{} : Origin{files->at(run.file), run.line}; }

  // The first byte of the range that is not white space, if there is one.
  std::uint32_t first_visible(Range range) const {
    std::uint32_t at = range.begin;
    while (at < range.end && is_space(text[at])) ++at;
    return at < range.end ? at : range.begin;
  }
};

Source::Source(Data data) {
  if (data.runs.empty()) data.runs.emplace_back();
  data.line_starts = find_line_starts(data.text);
  data_ = std::make_shared<const Data>(std::move(data));
}

Source::Source() : Source(std::string()) {}

Source::Source(std::string text, const std::string& name) {
  Data data{std::move(text), std::make_shared<const Files>(Files{name})};
  if (!name.empty()) {
    int line = 0;
    for (const std::uint32_t start : find_line_starts(data.text)) {
      if (start < data.text.size()) data.runs.push_back({start, 0, ++line});
    }
  }
  *this = Source(std::move(data));
}

Source Source::with_origin(std::string text, const Origin& origin) {
  Data data{std::move(text), std::make_shared<const Files>(Files{origin.file})};
  data.runs.push_back({0, 0, origin.line});
  return Source(std::move(data));
}

Source Source::join(std::span<const Source> parts) {
  Data whole;
  Files files;
  for (const Source& part : parts) {
    if (part.text().empty()) continue;
    std::vector<std::uint32_t> indices;
    for (const std::string& file : *part.data_->files) {
      indices.push_back(std::ranges::find(files, file) - files.begin());
      if (indices.back() == files.size()) files.push_back(file);
    }
    const auto shift = static_cast<std::uint32_t>(whole.text.size());
    for (const Run& run : part.data_->runs) add_run(whole.runs, {shift + run.begin, indices[run.file], run.line});
    for (const auto& [range, before] : part.data_->marks)
      whole.marks.push_back({{shift + range.begin, shift + range.end}, before});
    whole.text += part.text();
  }
  if (files.empty()) files.emplace_back();
  whole.files = std::make_shared<const Files>(std::move(files));
  return Source(std::move(whole));
}

const std::string& Source::text() const { return data_->text; }

std::string_view Source::text(Range range) const {
  return std::string_view(data_->text).substr(range.begin, range.size());
}

Source Source::apply(std::span<const Edit> edits) const { return apply(splice(text(), edits)); }

Source Source::apply(const Edit& edit) const { return apply(std::span(&edit, 1)); }

Source Source::apply(const Splice& splice) const {
  Data result{splice.text, data_->files};
  for (const Splice::Part& part : splice.parts) {
    auto run = data_->run_at(part.copied ? part.from.begin : data_->first_visible(part.from));
    add_run(result.runs, {part.to.begin, run->file, run->line});
    if (!part.copied) continue;
    for (const auto& [range, before] : data_->marks) {
      const std::uint32_t begin = part.to.begin + (range.begin - part.from.begin);
      if (part.from.contains(range)) result.marks.push_back({{begin, begin + range.size()}, before});
    }
    for (++run; run != data_->runs.end() && run->begin < part.from.end; ++run) {
      add_run(result.runs, {part.to.begin + (run->begin - part.from.begin), run->file, run->line});
    }
  }
  return Source(std::move(result));
}

Source Source::apply_undoably(const Edit& edit, std::string_view only) const {
  const Splice spliced = splice(text(), {&edit, 1});
  Data result = *apply(spliced).data_;
  for (const Splice::Part& part : spliced.parts) {
    Range range = part.to;
    while (!range.empty() && is_space(result.text[range.begin])) ++range.begin;
    while (!range.empty() && is_space(result.text[range.end - 1])) --range.end;
    if (part.copied || range.empty() || (!only.empty() && result.text.substr(range.begin, range.size()) != only))
      continue;
    result.marks.push_back({range, std::string(only.empty() ? text(part.from) : "")});
  }
  return Source(std::move(result));
}

bool Source::can_undo() const { return !data_->marks.empty(); }

Source Source::undo() const {
  Edit edit;
  for (const auto& [range, before] : data_->marks) {
    // A statement that is all the body of an `if` or a loop leaves an empty one, or the next would take its place.
    const std::size_t previous = text().find_last_not_of(" \t\n", range.begin - 1);
    const bool is_body =
        before.empty() && text(range).ends_with(';') && previous < range.begin &&
        (text()[previous] == ')' || text({0, static_cast<std::uint32_t>(previous + 1)}).ends_with("else"));
    edit += Edit::replace(range, is_body ? ";" : before);
  }
  return can_undo() ? apply(edit) : *this;
}

int Source::line_at(std::uint32_t offset) const {
  return static_cast<int>(std::ranges::upper_bound(data_->line_starts, offset) - data_->line_starts.begin());
}

Range Source::line_range(int line) const {
  const std::vector<std::uint32_t>& starts = data_->line_starts;
  const auto size = static_cast<std::uint32_t>(text().size());
  if (line < 1 || std::cmp_greater(line, starts.size())) return {size, size};
  return {starts[line - 1], std::cmp_less(line, starts.size()) ? starts[line] - 1 : size};
}

Origin Source::origin_at(std::uint32_t offset) const { return data_->origin(*data_->run_at(offset)); }

std::vector<Origin> Source::origins(Range range) const {
  std::vector<Origin> found;
  std::set<std::pair<std::uint32_t, int>> seen;
  const auto last = data_->runs.end();
  for (auto run = data_->run_at(range.begin); run != last && run->begin < range.end; ++run) {
    const std::uint32_t end = std::next(run) == last ? range.end : std::min(range.end, std::next(run)->begin);
    const bool blank = std::ranges::all_of(text({std::max(run->begin, range.begin), end}), is_space);
    if (run->line != 0 && !blank && seen.emplace(run->file, run->line).second) found.push_back(data_->origin(*run));
  }
  return found;
}

void to_json(nlohmann::json& json, const Source& source) {
  json = {{"text", bytes_as_text(source.text())}, {"files", nlohmann::json::array()}};
  for (const std::string& file : *source.data_->files) json["files"].push_back(bytes_as_text(file));
  std::vector<std::uint32_t> runs;
  for (const Run& run : source.data_->runs) {
    runs.insert(runs.end(), {run.begin, run.file, static_cast<std::uint32_t>(run.line)});
  }
  json["origins"] = runs;
  for (const auto& [range, before] : source.data_->marks)
    json["marks"].push_back({range.begin, range.end, bytes_as_text(before)});
}

void from_json(const nlohmann::json& json, Source& source) {
  Files files;
  for (const nlohmann::json& file : json.at("files")) files.push_back(bytes_from_text(file));
  Source::Data data{bytes_from_text(json.at("text")), std::make_shared<const Files>(std::move(files))};
  const auto runs = json.at("origins").get<std::vector<std::uint32_t>>();
  for (std::size_t i = 0; i + 2 < runs.size(); i += 3) {
    const bool is_in_order = i == 0 || (data.runs.back().begin <= runs[i] && runs[i] <= data.text.size());
    if (!is_in_order || runs[i + 1] >= data.files->size())
      throw nlohmann::json::other_error::create(0, "an origin lies outside its source", &json);
    data.runs.push_back({i == 0 ? 0 : runs[i], runs[i + 1], static_cast<int>(runs[i + 2])});
  }
  for (const nlohmann::json& mark : json.value("marks", nlohmann::json::array())) {
    const Range range{mark.at(0), mark.at(1)};
    if (range.begin < range.end && range.end <= data.text.size())
      data.marks.push_back({range, bytes_from_text(mark.at(2))});
  }
  source = data.files->empty() ? Source(std::move(data.text)) : Source(std::move(data));
}

}  // namespace cushrink
