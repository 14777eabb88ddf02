#pragma once

#include <functional>
#include <memory>
#include <string>

#include "oracle/run/sandbox.h"
#include "oracle/toolchain/settings.h"

namespace cushrink::capture {

// A project's release build, made by --build-release or else by CMake, in a sandbox. It has no time limit.
class OwnBuild {
 public:
  using Runner = std::function<ProcessResult(Command)>;

  // Throws UsageError if the build fails.
  OwnBuild(const fs::path& project, const Settings& settings, const Runner& run_step);

  const std::shared_ptr<const Sandbox>& sandbox() const { return sandbox_; }

  // Runs this line of shell on what was built.
  Command command(const std::string& line) const;

  // Starts the executable that --target names, or the only one. Throws UsageError.
  std::string run_line() const;

 private:
  fs::path build_folder() const;

  Settings settings_;
  std::shared_ptr<const Sandbox> sandbox_;
  fs::file_time_type start_;
};

}  // namespace cushrink::capture
