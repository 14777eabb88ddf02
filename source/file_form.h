#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cushrink {

// What Source::load takes out of a file, for whoever writes text back in the file's own form.
struct FileForm {
  struct Line {
    std::string_view text;
    std::string_view end;  // "\n", "\r\n" or "\r", and empty for a last line that has none.
  };

  // The views point into `bytes`.
  explicit FileForm(std::string_view bytes);

  // The end for a new line that stands at this one, counted from 1. Never empty.
  std::string_view end_near(std::size_t line) const;

  std::string_view byte_order_mark;
  std::vector<Line> lines;
};

}  // namespace cushrink
