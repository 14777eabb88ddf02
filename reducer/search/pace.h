#pragma once

#include <algorithm>
#include <chrono>

#include "support/process.h"

namespace cushrink {

// Holds a recurring chore, such as parsing or guarding, to one run at a time and to a share of the cores.
class Pace {
 public:
  using Clock = std::chrono::steady_clock;

  bool is_running() const { return running_; }
  bool is_due() const { return !running_ && Clock::now() >= next_; }
  void begin() { running_ = true; }
  // `cores` is what the chore may use on average.
  void end(Seconds took, double cores, Seconds longest_rest = Seconds(60)) {
    running_ = false;
    next_ = Clock::now() + std::min(took * std::max(1 / cores - 1, 0.0), longest_rest);
  }

 private:
  bool running_ = false;
  std::chrono::time_point<Clock, Seconds> next_{};
};

}  // namespace cushrink
