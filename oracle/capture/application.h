#pragma once

#include <memory>
#include <optional>
#include <string>

#include "oracle/capture/capture.h"
#include "oracle/capture/protocol.h"
#include "oracle/toolchain/settings.h"
#include "support/process.h"

namespace cushrink::capture {

// What one run of the user's command did.
struct CommandRun {
  std::string output;
  std::string ending;
  bool failed = false;  // It matched --fails-with, or without that it did not exit with 0.
};

// Throws EnvironmentError if the command cannot be watched on the settings' device.
void require_device(const Settings& settings, bool builds_first);

// The user's command, which runs with the capture library in every process that it starts.
class Application {
 public:
  // With a project's folder, that is built first, away from it, and the command runs on what was built. Without one
  // the command runs where the user stands. Throws UsageError and EnvironmentError.
  Application(const Settings& settings, const std::optional<fs::path>& project);
  ~Application();

  // Its files and functions are good while the application lives. Throws UsageError if no kernel was recorded.
  Capture record();

  // Nothing if the replacement did not get to run. The emulator takes the PTX, and a GPU the rest.
  std::optional<CommandRun> run_with(const std::string& kernel, Replacement replacement, const std::string& ptx);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cushrink::capture
