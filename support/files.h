#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace cushrink {

namespace fs = std::filesystem;

// All three throw EnvironmentError, naming the file and the reason.
std::string read_file(const fs::path& path);
void write_file(const fs::path& path, std::string_view bytes);
// A reader, or a restart after a crash, sees the old contents or the new, never a part.
void replace_file(const fs::path& path, std::string_view bytes);

// A new, empty folder that is removed with its owner. Its path needs no quoting.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  fs::path path_;
};

}  // namespace cushrink
