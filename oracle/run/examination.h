#pragma once

#include <memory>

#include "oracle/run/program_testbed.h"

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
  bool cut_short = false;  // The program is long, and the checker had a finding before it had ended.

  Both<Executable> executables;
  Baseline baseline;
  std::optional<Both<Run>> runs;  // A pair that shows the divergence, if any does. None if there is nothing to run.

  // Only the start of each kernel was run.
  bool is_skimmed() const { return cut_short && !settings.on_gpu(); }
  bool has_fault() const { return divergence.exists() || !findings.empty(); }
};

inline constexpr std::string_view neither_build_compiles = "neither build compiles";

// Given the examination of a long program as far as its first seconds: whether they hold a fault that is worth more
// than waiting for its end.
using HasEarlyFault = std::function<bool(const Examination&)>;

// A compiler that crashes, hangs, or refuses only one build is a divergence. Throws UsageError, with nvcc's message,
// if neither build compiles or nvcc rejects a flag, and Refusal if the program needs a GPU and there is none.
Examination examine(const Source& source, const Settings& settings, const HasEarlyFault& has_early_fault = {});

// For experiments on a program that was run. It starts with the examination's builds and runs.
std::unique_ptr<ProgramTestbed> testbed_of(const Examination& examination);

}  // namespace cushrink
