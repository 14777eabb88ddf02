#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "oracle/run/executable.h"
#include "oracle/run/trace.h"

namespace cushrink {

// Caps on one run. A cap of 0 is none.
struct Limits {
  double seconds = 0;
  std::uint64_t instructions = 0;  // On the emulator, for warps.
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
};

struct RunRequest {
  bool emulated = false;
  Limits limits;
  std::map<std::string, std::string> environment;  // Of emulator/runtime/protocol.h. Overrides the defaults.
  std::vector<std::string> tool;                   // A command that the program's own is appended to.
  bool hasty = false;  // After some seconds, a race in shared memory ends the run as its time limit does.
  std::function<bool()> is_needless;  // Asked often. It too ends the run.
  // Gets each snapshot of a survey while the program runs, with the trace that describes it.
  std::function<void(const Trace&, const std::string& bytes)> take_snapshot;
};

// Lets each kernel run for a moment only, so that the run gets to them all.
void skim(RunRequest& request);

// What one run of one build did.
struct Run {
  ProcessResult process;
  Trace trace;
  std::string output;    // Standard output, standard error and the compared files, without the ignored lines.
  std::string snapshot;  // The bytes that Trace::snapshot describes.
  bool prints_on_device = false;
  bool reads_clock = false;

  // It was stopped by a cap on time, instructions or output, or can never end.
  bool hangs() const;
  bool out_of_memory() const;
  // "exit 0", "signal 11", "no end after 10 s".
  std::string ending() const;
};

// Whether this build runs on the emulator.
bool is_emulated(const Settings& settings, Side side);

// Runs in a scratch folder, from which the user's files can be read but not changed. Thread-safe.
// Throws EnvironmentError if the GPU is lost.
Run run_executable(const Executable& executable, const Settings& settings, const RunRequest& request);

}  // namespace cushrink
