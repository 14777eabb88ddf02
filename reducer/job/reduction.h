#pragma once

#include <future>
#include <memory>
#include <optional>

#include "oracle/subjects/choose_subject.h"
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

  // For a job that has no subject yet. Its report is that of the examination.
  Report start(const Examination& examination);
  Report resume();

 private:
  Report run(const std::function<void()>& prepare);
  void adopt(Start start);
  void restore();
  bool shrink();
  bool try_isolation();
  bool try_inlining_headers();
  void hand_over_specimen();
  Cause cause_so_far() const;
  void await_cause();
  void verify(bool in_time);

  void save(const SearchState& state, const std::vector<AcceptedStep>& steps);
  void start_from(Source source, const std::string& reason);
  const Source& best_to_show(const SearchState& state) const;
  Source reproducer_of(const Source& candidate);
  Settings settings_for_reproducer() const;

  ProgressReporter& progress_;
  JobRecord job_;
  SearchState state_;
  JobWriter writer_;
  std::optional<Source> shown_;  // The candidate whose reproducer is on disk.
  std::shared_ptr<Subject> subject_;
  std::optional<Diagnosis> diagnosis_;
  std::optional<std::promise<Specimen>> specimen_;  // While the diagnosis waits for it. Ends before the diagnosis does.
};

}  // namespace cushrink
