#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "source/source.h"

namespace cushrink {

// One of the files that a test looks at.
struct ScriptFile {
  // Throws UsageError.
  explicit ScriptFile(std::filesystem::path file);

  // The text as this file would hold it: with its byte order mark, each line's own end, and its last line ended or not.
  std::string bytes_of(const Source& text) const;

  std::filesystem::path path;
  std::filesystem::path name;  // In the test's folder: the path, or its last part if it leads out of ours.
  std::filesystem::perms permissions;
  Source source;

 private:
  std::string byte_order_mark_;
  std::vector<std::string> line_ends_;  // By original line, or one for all.
  bool ends_last_line_;
};

}  // namespace cushrink
