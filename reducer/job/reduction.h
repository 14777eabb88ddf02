#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "reducer/job/checkpoint.h"
#include "reducer/job/diagnosis.h"
#include "reducer/job/folder.h"
#include "reducer/job/job_writer.h"
#include "reducer/job/progress_reporter.h"

namespace cushrink {

// Takes a job from its checkpoint to its report.
class Reduction {
 public:
  Reduction(const JobFolder& folder, Checkpoint checkpoint, ProgressReporter& reporter);

  // For a job that has no subject yet. Its report is that of the investigation.
  Report start(const Case& investigated);
  // The same for a subject that comes from elsewhere, and whose cause is in the report already.
  Report start(const Settings& settings, const Source& original, const std::function<Start()>& choose);
  Report resume();

 private:
  using Verified = std::pair<Reproducer, Verification>;

  Report run(const std::function<void()>& prepare);
  void adopt(Start start);
  void restore();
  bool shrink();
  std::optional<Start> second_try();
  void await_cause();
  const Task<Verified>& start_verifying(const Source& candidate);
  void verify(bool in_time);
  void save(const SearchState& state, const std::vector<AcceptedStep>& steps);
  const Source& best_to_show(const SearchState& state) const;
  Reproducer reproducer_of(const Source& candidate);
  void show(const Source& candidate, const Reproducer& reproducer);

  ProgressReporter& progress_;
  JobRecord job_;  // While a search runs, only its observer's `save` may touch it.
  SearchState state_;
  JobWriter writer_;
  std::optional<Source> shown_;  // The candidate whose reproducer is on disk.
  std::shared_ptr<CudaSubject> subject_;
  std::optional<Diagnosis> diagnosis_;
  std::map<std::string, Task<Verified>> verifying_;  // By the candidate's text, for the present subject.
};

}  // namespace cushrink
