#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

namespace cushrink {

// Tests for a fault that only some runs show. `rate` is the share of the original's runs that showed it, and a trial
// runs the candidate once and says whether the fault showed.
using Trial = std::function<bool()>;

// The chance that either test below decides wrongly.
inline constexpr double flaky_error = 0.05;
inline constexpr int most_trials = 200;

// Whether the fault shows at all. Stops at the first run that shows it, or when a candidate with the original's rate
// would have shown it by now. With a rate of 1 that is one run.
inline bool shows_fault(double rate, const Trial& trial) {
  double chance_of_none = 1;
  for (int runs = 0; runs < most_trials && chance_of_none > flaky_error; ++runs) {
    if (trial()) return true;
    chance_of_none *= 1 - rate;
  }
  return false;
}

// Wald's sequential test of "as often as the original" against "a quarter as often".
inline bool keeps_rate(double rate, const Trial& trial) {
  const double kept = std::min(rate, 0.9);  // One run without the fault never settles it.
  const double collapsed = kept / 4;
  const double enough = std::log((1 - flaky_error) / flaky_error);
  double evidence = 0;
  for (int runs = 0; runs < most_trials && std::abs(evidence) < enough; ++runs)
    evidence += trial() ? std::log(kept / collapsed) : std::log((1 - kept) / (1 - collapsed));
  return evidence > 0;
}

}  // namespace cushrink
