#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "emulator/checker/history.h"

namespace cushrink::emulator {

// When each of up to 32 members last synchronised with each other one, directly or through a third: the lanes of a
// warp, or the warps of a block.
class Meetings {
 public:
  // What `other` did before this time is ordered before what `member` does now.
  Time last(unsigned member, unsigned other) const { return pairs_.empty() ? all_ : pairs_[member][other]; }
  Time last_of_all() const { return all_; }

  void meet_all(Time now) {
    all_ = now;
    pairs_.clear();
  }

  // The `listeners` learn all that the `speakers` know.
  void meet(Lanes speakers, Lanes listeners, Time now) {
    Times known;
    known.fill(all_);
    pairs_.resize(warp_size, known);
    for (const unsigned speaker : LanesOf{speakers}) {
      for (unsigned i = 0; i < warp_size; ++i) known[i] = std::max(known[i], pairs_[speaker][i]);
      known[speaker] = now;
    }
    for (const unsigned listener : LanesOf{listeners}) pairs_[listener] = known;
  }

 private:
  using Times = std::array<Time, warp_size>;

  Time all_ = 0;
  std::vector<Times> pairs_;  // Empty while all_ says everything.
};

}  // namespace cushrink::emulator
