#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "emulator/checker/history.h"

namespace cushrink::emulator {

// When each lane of a warp last met each other one, directly or through a third.
class Meetings {
 public:
  // What `other` did before this time is ordered before what `lane` does now.
  Time last(unsigned lane, unsigned other) const { return pairs_.empty() ? all_ : pairs_[lane][other]; }

  void meet_all(Time now) {
    all_ = now;
    pairs_.clear();
  }

  void meet(Lanes lanes, Time now) {
    Times known;
    known.fill(all_);
    pairs_.resize(warp_size, known);
    for (const unsigned lane : LanesOf{lanes}) {
      for (unsigned i = 0; i < warp_size; ++i) known[i] = std::max(known[i], pairs_[lane][i]);
      known[lane] = now;
    }
    for (const unsigned lane : LanesOf{lanes}) pairs_[lane] = known;
  }

 private:
  using Times = std::array<Time, warp_size>;

  Time all_ = 0;
  std::vector<Times> pairs_;  // Empty while all_ says everything.
};

}  // namespace cushrink::emulator
