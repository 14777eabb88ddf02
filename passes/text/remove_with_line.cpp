#include "passes/text/remove_with_line.h"

namespace cushrink {

Edit remove_with_line(const Source& source, Range range) {
  const std::string& text = source.text();
  const std::size_t before = range.begin == 0 ? std::string::npos : text.find_last_not_of(" \t", range.begin - 1);
  const std::size_t behind = text.find_first_not_of(" \t", range.end);
  if ((before == std::string::npos || text[before] == '\n') && behind != std::string::npos && text[behind] == '\n') {
    range = {static_cast<std::uint32_t>(before + 1), static_cast<std::uint32_t>(behind + 1)};
  }
  return Edit::remove(range);
}

}  // namespace cushrink
