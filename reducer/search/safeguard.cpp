#include "reducer/search/safeguard.h"

namespace cushrink {
namespace {

constexpr double share_of_cores = 0.2;
constexpr Seconds longest_rest{12};

}  // namespace

void Safeguard::add_step(std::size_t pass, bool guarded) {
  const VersionPtr& version = branch_.current();
  const AcceptedStep step{std::string(context_.options.passes[pass]->name()), version->source, version->weight.tokens};
  unguarded_steps_.emplace_back(branch_.steps_taken(), step);
  if (guarded) approve(version, branch_.steps_taken());
}

void Safeguard::approve(const VersionPtr& version, std::size_t step) {
  context_.state.improve(version);
  context_.judge.settle_on(*version);
  best_step_ = step;
  objections_ = 0;
  branch_.forget_steps_before(step);
  for (; !unguarded_steps_.empty() && unguarded_steps_.front().first <= step; unguarded_steps_.pop_front()) {
    guarded_steps_.push_back(std::move(unguarded_steps_.front().second));
    ++context_.state.tally.accepted;
  }
}

void Safeguard::restart_from_best() {
  branch_.roll_back(context_.state.best, best_step_);
  best_step_ = branch_.steps_taken();
  unguarded_steps_.clear();
}

bool Safeguard::start_guard() {
  if (pace_.is_running() || branch_.current() == context_.state.best) return false;
  pace_.begin();
  context_.tasks.start([&judge = context_.judge, version = branch_.current()] { return judge.guard(*version); },
                       [this, version = branch_.current(), step = branch_.steps_taken()](bool passed, Seconds time) {
                         pace_.end(time, share_of_cores * context_.options.jobs, longest_rest);
                         if (step < best_step_) return;
                         if (passed) return approve(version, step);
                         ++objections_;
                         restart_from_best();
                       });
  return true;
}

bool Safeguard::start_recheck() {
  if (!context_.options.flaky || pace_.is_running() || rechecked_ == context_.state.best) return false;
  rechecked_ = context_.state.best;
  objections_ = 0;
  pace_.begin();
  context_.tasks.start([&judge = context_.judge, best = rechecked_] { return judge.still_reliable(*best); },
                       [this](bool reliable, Seconds) {
                         pace_.end({}, 1);
                         if (reliable || rechecked_ != context_.state.best || !context_.state.go_back()) return;
                         const Version& best = *context_.state.best;
                         guarded_steps_.push_back({"going back", best.source, best.weight.tokens});
                         restart_from_best();
                         objections_ = objections_to_doubt;
                       });
  return true;
}

}  // namespace cushrink
