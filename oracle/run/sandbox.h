#pragma once

#include <string>
#include <vector>

#include "support/files.h"
#include "support/process.h"

namespace cushrink {

// A scratch folder that stands for the whole file system. A command that runs in it, under the recorder, finds the
// user's files where it expects them, and what it writes stays here.
class Sandbox {
 public:
  // Creates the stand-in for this absolute path of a folder, in which commands start.
  explicit Sandbox(const fs::path& folder);

  const fs::path& root() const { return root_; }
  const fs::path& folder() const { return folder_; }
  // The stand-in for a path, which may be relative to the folder, and the way back.
  fs::path place(const fs::path& path) const;
  fs::path original(const fs::path& path) const;

  // The text, with the paths in it as the user knows them.
  std::string hide(const std::string& text) const;

  Command command(const std::vector<std::string>& words) const;
  // The words for a line of shell. Brings the scripts that it starts.
  std::vector<std::string> shell(const std::string& line) const;
  // What the recorder has written so far.
  std::string trace() const;

 private:
  ScratchFolder scratch_;
  fs::path root_;
  fs::path folder_;
};

// The name to preload one of our libraries by. Throws EnvironmentError if it is not installed.
std::string preloaded_library(const std::string& name);

}  // namespace cushrink
