#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace cushrink {

namespace fs = std::filesystem;

// All three throw EnvironmentError, naming the file and the reason.
std::string read_file(const fs::path& path, std::size_t most_bytes = std::string::npos);
void write_file(const fs::path& path, std::string_view bytes);
// A reader, or a restart after a crash, sees the old contents or the new, never a part.
// The file keeps its permissions, or takes those of `model`.
void replace_file(const fs::path& path, std::string_view bytes, const fs::path& model = {});

// Whether this is the name of what replace_file writes first. Only a crash of the machine leaves one behind.
bool is_draft(const fs::path& path);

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
