#pragma once

#include <deque>
#include <optional>
#include <set>

#include "reducer/search/attempt.h"
#include "reducer/search/work_queue.h"

namespace cushrink {

// A program on its way down. Attempts run side by side, so most succeed on a version that is no longer the current
// one. Such successes are merged, and tried together on the current version.
class Branch {
 public:
  Branch(VersionPtr start, PassStats& stats, EditRecords records, WorkQueue::Scope scope);

  const VersionPtr& current() const { return current_; }
  WorkQueue& queue() { return queue_; }
  // Counts every change of the current version.
  std::size_t steps_taken() const { return steps_taken_; }
  bool is_waiting() const { return !running_.empty(); }
  bool has_successes_to_merge() const { return !successes_.empty() || !merges_.empty() || !merging_.empty(); }

  // Each attempt must be settled.
  std::optional<Attempt> next_merge();
  std::optional<Attempt> next_chunk();
  // Whether the outcome became the current version.
  bool settle(const Attempt& attempt, const AttemptResult& outcome);

  // Goes on from a version that was reached in another way.
  void jump_to(VersionPtr version);
  // Goes back to the version after `step` steps. The later steps are tried again, under the slow guards.
  void roll_back(VersionPtr version, std::size_t step);
  // Nothing will be rolled back to before this step.
  void forget_steps_before(std::size_t step);

 private:
  Attempt begin(Attempt::Kind kind, Chunks chunks);
  bool succeed(const Attempt& attempt, const AttemptResult& outcome);
  void fail(const Attempt& attempt, const AttemptResult& outcome);
  Chunks chunks_since(std::size_t step) const;
  void set_suspect(const Chunks& chunks, bool suspect);

  PassStats& stats_;
  WorkQueue queue_;
  VersionPtr current_;
  std::size_t steps_taken_ = 0;
  std::size_t last_jump_ = 0;
  std::deque<Chunks> recent_steps_;                        // The last of those taken.
  std::multiset<std::size_t> running_;                     // The step at which each attempt began.
  Chunks successes_;                                       // They wait for the next merge.
  std::deque<Chunks> merges_;                              // Pieces of merges that failed.
  std::multiset<std::pair<std::size_t, double>> merging_;  // The step and the worth of each running merge.
};

}  // namespace cushrink
