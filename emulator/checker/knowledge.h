#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "emulator/checker/history.h"

namespace cushrink::emulator {

// A vector clock over the actors of one cluster: what actor i did before `at(i)` is known. Cluster numbers the actors.
// Copies share their storage until one of them changes.
class Clock {
 public:
  bool empty() const { return times_ == nullptr; }
  Time at(std::size_t actor) const { return times_ != nullptr && actor < times_->size() ? (*times_)[actor] : 0; }

  void raise(std::size_t actor, Time time) {
    if (time > at(actor)) own(actor + 1)[actor] = time;
  }

  void join(const Clock& other) {
    if (covers(other)) return;
    if (other.covers(*this)) {
      times_ = other.times_;
      return;
    }
    Times& times = own(other.times_->size());
    std::ranges::transform(*other.times_, times, times.begin(), [](Time a, Time b) { return std::max(a, b); });
  }

 private:
  using Times = std::vector<Time>;

  bool covers(const Clock& other) const {
    if (other.empty() || times_ == other.times_) return true;
    return !empty() && times_->size() >= other.times_->size() &&
           std::equal(other.times_->begin(), other.times_->end(), times_->begin(), std::less_equal{});
  }

  Times& own(std::size_t size) {
    if (times_.use_count() != 1) times_ = empty() ? std::make_shared<Times>() : std::make_shared<Times>(*times_);
    if (times_->size() < size) times_->resize(size);
    return *times_;
  }

  std::shared_ptr<Times> times_;
};

// What a warp has learnt from flags, from mbarriers and from barriers of less than the whole block.
struct Knowledge {
  Clock clock;
  Clock fenced;  // The part of `clock` that a fence has made ready to go with a flag.

  // Other clusters share one time in place of a clock.
  Time latest_fence = 0;
  Time seen = 0;      // Of the latest fence before a flag that was read.
  Time acquired = 0;  // The same, for a flag that was read with an acquiring fence.

  // The latest write to a flag that was tested, with or without a fence.
  Time heard_at = 0;
  ThreadId heard_from = 0;

  bool orders_anything() const { return seen != 0 || !clock.empty(); }
  bool empty() const { return !orders_anything() && latest_fence == 0 && heard_at == 0; }

  void hear(Time time, ThreadId thread) {
    if (time <= heard_at) return;
    heard_at = time;
    heard_from = thread;
  }

  void join(const Knowledge& other) {
    clock.join(other.clock);
    fenced.join(other.fenced);
    latest_fence = std::max(latest_fence, other.latest_fence);
    seen = std::max(seen, other.seen);
    acquired = std::max(acquired, other.acquired);
    hear(other.heard_at, other.heard_from);
  }
};

}  // namespace cushrink::emulator
