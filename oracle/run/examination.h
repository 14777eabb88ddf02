#pragma once

#include <memory>

#include "oracle/run/program_testbed.h"
#include "support/errors.h"

namespace cushrink {

// The first look at a program: both builds run and compared, and the checker's findings.
struct Examination {
  Settings settings;
  Source source;
  Divergence divergence;
  Behaviour debug;
  Behaviour release;
  std::vector<Finding> findings;   // The one that best explains the divergence comes first.
  std::vector<std::string> notes;  // For the user: what was masked, what could not be checked and why.

  // As in oracle/run/checker.h.
  bool checked = false;  // The checker saw the whole run, so that no finding means something.
  bool sanitized = false;
  RunEnd ending = RunEnd::unknown;
  std::optional<Side> refused;
  bool cut_short = false;       // The program is long, and the checker had a finding before it had ended.
  std::optional<Side> scouted;  // The build in whose run a scout met that finding. Its trace and caps reach that far.

  Both<Executable> executables;
  Baseline baseline;
  std::optional<Both<Run>> runs;  // A pair that shows the divergence, if any does. None if there is nothing to run.

  // Only the start of each kernel was run.
  bool is_skimmed() const { return cut_short && !settings.on_gpu(); }
  // The build whose launches are recorded, and what it launched.
  Side recorded_side() const { return scouted.value_or(divergence.sound_side()); }
  const Trace& trace() const { return (*runs)[recorded_side()].trace; }
  bool has_fault() const { return divergence.exists() || !findings.empty(); }
};

struct NeitherBuildCompiles : UsageError {
  using UsageError::UsageError;
};

// Looks for a finding in a program that runs long on a GPU, so that its end need not be waited for.
struct Scout {
  struct Result {
    Run run;
    std::vector<Finding> findings;
  };

  std::function<bool(const Finding&)> is_enough;  // Any grave finding, if this is empty.
  // Runs the examination's recorded build and checks its launches, until a finding is enough or the run is needless.
  std::function<Result(const Examination& so_far, const std::function<bool()>& is_needless)> run;
};

// A compiler that crashes, hangs, or refuses only one build is a divergence. Throws UsageError, with nvcc's message,
// if neither build compiles or nvcc rejects a flag, and Refusal if the program needs a GPU and there is none.
Examination examine(const Source& source, const Settings& settings, const Scout& scout = {});

// For experiments on a program that was run. It starts with the examination's builds and runs.
std::unique_ptr<ProgramTestbed> testbed_of(const Examination& examination);

}  // namespace cushrink
