#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "oracle/project/build.h"
#include "source/source.h"

namespace cushrink {

// Reads the user's files, and puts each local header in the place of its #include.
class Headers {
 public:
  // Origins name files relative to `project`. Headers under `installed` folders stay as #include lines.
  Headers(fs::path project, std::vector<fs::path> installed, std::shared_ptr<const Sandbox> sandbox);

  Source load(const fs::path& file);
  // Units are given in the order in which they will be joined: a header that guards itself comes only once.
  Source expand(const Source& source, const Unit& unit);

  const std::map<std::string, Source>& loaded() const { return loaded_; }
  // Whether an #include was left that names its file by a macro, and so still needs the include folders.
  bool needs_folders() const { return needs_folders_; }

 private:
  fs::path existing(const fs::path& path) const;
  std::optional<fs::path> find(std::string_view spelling, const fs::path& includer, const Unit& unit) const;
  Source expand(const Source& source, const fs::path& file, const Unit& unit, bool guarded);
  Source include(const fs::path& header, const Unit& unit);

  fs::path project_;
  std::vector<fs::path> installed_;
  std::shared_ptr<const Sandbox> sandbox_;
  std::map<std::string, Source> loaded_;
  std::vector<std::set<fs::path>> included_{1};  // For each #if that is open, the guarded headers that came within it.
  std::map<fs::path, std::string> once_macros_;
  std::vector<fs::path> open_;
  std::size_t bytes_ = 0;
  bool needs_folders_ = false;
};

}  // namespace cushrink
