#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "oracle/toolchain/settings.h"
#include "reducer/job/progress.h"
#include "source/source.h"
#include "support/process.h"

// The commands. Each throws UsageError or EnvironmentError. The caller sets up signals and the time limit
// (support/stop.h): after a stop, each returns within 2 s with the best so far, and the report is not `finished`.

namespace cushrink {

struct Report;

struct JobOptions {
  std::vector<std::filesystem::path> inputs;
  Settings settings;             // Not yet resolved.
  std::filesystem::path folder;  // For the results. With none, `check` writes nothing.
  bool force = false;            // Replace an earlier job's results there.
  std::vector<std::string> removed_passes;
  std::optional<Origin> finding;  // The line of the one to keep.
};

// Whether the program diverges, and why.
Report check(const JobOptions& options, const Listener& listener = {});

// Leaves repro.cu, the reports, a checkpoint and a history in the folder. Without a fault, only the reports.
Report reduce(const JobOptions& options, const Listener& listener = {});

// Continues the job in the folder, or returns its report if it has finished.
Report resume(const std::filesystem::path& folder, unsigned jobs, const Listener& listener = {});

struct JobStatus {
  enum class State { running, stopped, finished };

  State state = State::stopped;
  Progress progress;  // As last saved.
};

// Changes nothing, and does not disturb a running job.
JobStatus status(const std::filesystem::path& folder);

// The C-Reduce form.
struct ScriptOptions {
  std::filesystem::path test;  // Run with no arguments in a fresh folder that holds the files. Exit 0 is interesting.
  std::string command;         // -c: shell commands in place of `test`.
  std::vector<std::filesystem::path> files;  // Reduced in place.
  unsigned jobs = 1;
  std::optional<Seconds> timeout;       // For each run. With none, it follows from the time of the first run.
  bool tidy = false;                    // Keep no FILE.orig.
  bool not_c = false;                   // Use only the passes that read any text.
  bool save_temps = false;              // Keep each run's folder.
  bool print_diff = false;              // Give each accepted step to Listener::note.
  std::optional<int> also_interesting;  // Keep the files of runs that exit with this, in cushrink_extra_N.
  std::vector<std::string> removed_passes;
};

// The report has sizes, counts and passes, and no divergence or cause. No report file is written.
Report reduce_with_script(const ScriptOptions& options, const Listener& listener = {});

}  // namespace cushrink
