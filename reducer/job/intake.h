#pragma once

#include <functional>
#include <optional>

#include "oracle/diagnosis/cause.h"
#include "oracle/project/input.h"
#include "oracle/subjects/captured_case.h"
#include "reducer/job/job.h"
#include "reducer/job/progress_reporter.h"

namespace cushrink {

// Decides how a job gets at its program: by joining its sources, by watching it run, or from a capture.
class Intake {
 public:
  // Reads the inputs, and runs none of them. Throws UsageError.
  explicit Intake(const JobOptions& options);

  // The case comes with its cause unless it is of the joined program.
  struct Result {
    CapturedCase investigated;
    std::optional<Cause> cause;
  };
  Result investigate(ProgressReporter& reporter, const std::function<Case(const Input&)>& investigate_joined);

 private:
  Result watch(ProgressReporter& reporter) const;
  std::optional<Result> watch_apart(ProgressReporter& reporter) const;
  Result from_capture(ProgressReporter& reporter) const;

  JobOptions options_;
  std::optional<Input> joined_;
  std::optional<capture::Capture> capture_;
};

}  // namespace cushrink
