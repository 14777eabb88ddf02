#include "oracle/subjects/script/script_file.h"

#include <algorithm>

#include "source/file_form.h"
#include "support/files.h"
#include "support/text.h"

namespace cushrink {

ScriptFile::ScriptFile(fs::path file)
    : path(std::move(file)), name(path.lexically_normal()), source(Source::load(path, path)) {
  if (name.is_absolute() || *name.begin() == "..") name = name.filename();
  permissions = fs::status(path).permissions();
  const std::string bytes = read_file(path);
  const FileForm form(bytes);
  byte_order_mark_ = form.byte_order_mark;
  ends_last_line_ = form.lines.empty() || !form.lines.back().end.empty();
  line_ends_.reserve(form.lines.size() + 1);
  for (std::size_t line = 0; line <= form.lines.size(); ++line) line_ends_.emplace_back(form.end_near(line));
  if (std::ranges::adjacent_find(line_ends_, std::not_equal_to{}) == line_ends_.end()) line_ends_.resize(1);
}

std::string ScriptFile::bytes_of(const Source& text) const {
  std::string bytes = byte_order_mark_;
  const std::string_view all = text.text();
  for (const std::string_view line : lines_of(all)) {
    const std::size_t end = line.data() + line.size() - all.data();
    bytes += line;
    if (end == all.size() || (end + 1 == all.size() && !ends_last_line_)) break;
    bytes += line_ends_.size() == 1 ? line_ends_.front() : line_ends_.at(text.origin_at(end).line);
  }
  return bytes;
}

}  // namespace cushrink
