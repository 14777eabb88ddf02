#include "oracle/subjects/script/script_file.h"

#include "support/files.h"

namespace cushrink {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string_view line_end_of(std::string_view bytes) {
  const std::size_t first_break = bytes.find('\n');
  if (first_break == std::string_view::npos) return bytes.find('\r') == std::string_view::npos ? "\n" : "\r";
  return bytes.substr(0, first_break).ends_with('\r') ? "\r\n" : "\n";
}

}  // namespace

ScriptFile::ScriptFile(fs::path file)
    : path(std::move(file)), name(path.lexically_normal()), source(Source::load(path, path)) {
  if (name.is_absolute() || *name.begin() == "..") name = name.filename();
  permissions = fs::status(path).permissions();
  const std::string bytes = read_file(path);
  has_byte_order_mark_ = bytes.starts_with(byte_order_mark);
  line_end_ = line_end_of(bytes);
  ends_last_line_ = bytes.ends_with(line_end_.back());
}

std::string ScriptFile::bytes_of(const Source& text) const {
  std::string_view rest = text.text();
  if (!ends_last_line_ && rest.ends_with('\n')) rest.remove_suffix(1);
  std::string bytes(has_byte_order_mark_ ? byte_order_mark : "");
  for (const char byte : rest) {
    bytes += byte == '\n' ? line_end_ : std::string_view(&byte, 1);
  }
  return bytes;
}

}  // namespace cushrink
