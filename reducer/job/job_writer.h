#pragma once

#include <string>
#include <vector>

#include "oracle/subjects/cuda_subject.h"
#include "reducer/job/checkpoint.h"
#include "reducer/job/folder.h"
#include "reducer/job/progress_reporter.h"

namespace cushrink {

// Keeps a job's record and its folder in step: the reproducer, the history, the checkpoint and the reports.
class JobWriter {
 public:
  JobWriter(const JobFolder& folder, JobRecord& job, ProgressReporter& reporter, Source last_in_history)
      : folder_(folder), job_(job), progress_(reporter), last_in_history_(std::move(last_in_history)) {}

  void set_reproducer(const Reproducer& reproducer);
  void add_notes(const std::vector<std::string>& notes);
  // Changes nothing that a second call after an error would repeat.
  void save(const SearchState& state, const std::vector<AcceptedStep>& steps);
  // Follows the last `save`.
  void conclude(const SearchState& state);

 private:
  const JobFolder& folder_;
  JobRecord& job_;
  ProgressReporter& progress_;
  Source last_in_history_;
};

}  // namespace cushrink
