#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "reducer/search/descent.h"

namespace cushrink {

// Runs the slow guards beside the search, on the latest version only. One that they pass becomes the best. If they
// object, the branch goes back to the best. Each `start_` function starts one task if there is one to start.
class Safeguard {
 public:
  Safeguard(SearchContext& context, Branch& branch) : context_(context), branch_(branch) {}

  // Call after each step of the branch. `guarded` says that the slow guards have passed it already.
  void add_step(std::size_t pass, bool guarded);

  bool is_due() const { return pace_.is_due(); }
  bool start_guard();
  // Measures a flaky fault on the best again, and goes back to an earlier best if its rate has collapsed.
  bool start_recheck();
  // The guards keep objecting, as they do when the best itself has lost the fault.
  bool doubts_best() const { return objections_ >= objections_to_doubt; }

  // The steps that have led to the best since the last call.
  std::vector<AcceptedStep> take_steps() { return std::exchange(guarded_steps_, {}); }
  bool has_steps() const { return !guarded_steps_.empty(); }

 private:
  static constexpr int objections_to_doubt = 3;

  void approve(const VersionPtr& version, std::size_t step);
  void restart_from_best();

  SearchContext& context_;
  Branch& branch_;
  Pace pace_;
  std::size_t best_step_ = 0;
  std::deque<std::pair<std::size_t, AcceptedStep>> unguarded_steps_;
  std::vector<AcceptedStep> guarded_steps_;
  int objections_ = 0;  // In a row.
  VersionPtr rechecked_;
};

}  // namespace cushrink
