#pragma once

#include <vector>

#include "oracle/run/examination.h"
#include "oracle/run/noise.h"
#include "oracle/run/run.h"
#include "oracle/toolchain/both.h"

namespace cushrink {

// What the original taught us about how to run and compare its variants.
struct Baseline {
  Noise noise;
  Both<Limits> limits;
  double compile_seconds = 0;
};

// Runs both builds of one program again and again, and learns more noise as it goes.
class Comparison {
 public:
  Comparison(const Settings& settings, Both<Executable> executables, Baseline baseline);

  Run run(Side side) const;
  // From now on this run stands for every run of its build.
  void reuse(Side side, Run run) { reused_[side] = std::move(run); }
  // These say whether the new pair of runs diverges.
  bool add(Both<Run> runs);
  bool run_both();
  // Whether a new pair diverges. The first that seems to is run again, so that noise does not pass for a fault.
  bool trial();

  // Of the commonest kind, with its rate, under all the noise learnt by now.
  Divergence divergence() const;
  // A pair that shows it, or the first.
  const Both<Run>& example() const;

  const std::vector<Both<Run>>& pairs() const { return pairs_; }
  const Both<Executable>& executables() const { return executables_; }
  Baseline& baseline() { return baseline_; }
  const Baseline& baseline() const { return baseline_; }
  bool agree(const Run& first, const Run& second) const;
  // Whether the runs of this build differ from each other by more than noise.
  bool varies(Side side) const;

 private:
  Divergence judge(const Both<Run>& runs) const;

  Settings settings_;
  Both<Executable> executables_;
  Baseline baseline_;
  std::vector<Both<Run>> pairs_;
  Both<std::optional<Run>> reused_;
};

// Nothing if both compiled. Otherwise a compiler_crash, or `none` if both builds simply refuse the program.
std::optional<Divergence> compare_compilers(const Both<Executable>& executables);

Behaviour behaviour_of(const Executable& executable, const Source& source, const Run* run);

}  // namespace cushrink
