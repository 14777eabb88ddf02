#pragma once

#include <future>
#include <optional>
#include <string>
#include <vector>

#include "oracle/run/finding.h"
#include "oracle/run/run.h"
#include "oracle/toolchain/both.h"

namespace cushrink {

// What the checker made of a whole program.
struct Check {
  std::vector<Finding> findings;
  std::vector<std::uint64_t> launches;  // In which each finding first showed.
  bool complete = true;                 // Both builds' PTX ran to its end.
  bool sanitized = false;               // So did Clang's.
  std::vector<std::string> gaps;        // For the user: what was not checked, and why.
  Both<std::optional<Run>> runs;

  // Takes in the other's findings, but for those that it has already.
  void merge(Check more);
};

// Clang's instrumented PTX, for what nvcc's does not show. Nothing if Clang refuses the source.
using SanitizedPtx = std::shared_future<std::optional<std::string>>;
SanitizedPtx start_sanitizing(const Source& source, const Settings& settings);

// Runs each build's own PTX on the emulator with the checker on, and Clang's in place of the debug build's.
Check check_program(const Source& source, const Settings& settings, const Both<Executable>& executables,
                    const Both<Limits>& limits, const SanitizedPtx& sanitized);

// The caps on a checked run of a build, from those on a plain one.
Both<Limits> checker_limits(const Settings& settings, const Both<Limits>& plain);

}  // namespace cushrink
