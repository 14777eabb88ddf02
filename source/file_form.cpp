#include "source/file_form.h"

#include <algorithm>

namespace cushrink {

FileForm::FileForm(std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) byte_order_mark = bytes.substr(0, 3);
  bytes.remove_prefix(byte_order_mark.size());
  const char last_of_end = bytes.find('\n') == std::string_view::npos ? '\r' : '\n';
  while (!bytes.empty()) {
    const std::string_view line = bytes.substr(0, std::min(bytes.find(last_of_end), bytes.size() - 1) + 1);
    const std::size_t length = line.size() - (line.ends_with("\r\n") ? 2 : line.ends_with(last_of_end) ? 1 : 0);
    lines.push_back({line.substr(0, length), line.substr(length)});
    bytes.remove_prefix(line.size());
  }
}

std::string_view FileForm::end_near(std::size_t line) const {
  for (line = std::min(std::max<std::size_t>(line, 1), lines.size()); line > 0; --line)
    if (!lines[line - 1].end.empty()) return lines[line - 1].end;
  return "\n";
}

}  // namespace cushrink
