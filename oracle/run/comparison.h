#pragma once

#include <vector>

#include "oracle/run/divergence.h"
#include "oracle/run/noise.h"
#include "oracle/run/run.h"
#include "oracle/toolchain/both.h"

namespace cushrink {

// What the original taught us about how to run and compare its variants.
struct Baseline {
  Noise noise;
  Both<Limits> limits;
  double compile_seconds = 0;
  Both<bool> steady;  // All runs of the build agreed, so that one can stand for another.
};

// Runs both builds of one program again and again, and learns more noise as it goes.
class Comparison {
 public:
  Comparison(const Settings& settings, Both<Executable> executables, Baseline baseline);

  Run run(Side side) const { return run(side, baseline_.limits[side], {}); }
  Run run(Side side, const Limits& limits, const std::function<bool()>& is_needless) const;
  // These say whether the new pair of runs diverges.
  bool add(Both<Run> runs);
  bool run_both();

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
  // A line of the example in which a difference was passed over.
  std::optional<std::string> masked_line() const;

 private:
  Divergence judge(const Both<Run>& runs) const;
  Divergence first_sign(const Both<Run>& runs) const;

  Settings settings_;
  Both<Executable> executables_;
  Baseline baseline_;
  std::vector<Both<Run>> pairs_;
};

// Nothing if both compiled. Otherwise a compiler_crash, or `none` if both builds simply refuse the program.
std::optional<Divergence> compare_compilers(const Both<Executable>& executables);

Behaviour behaviour_of(const Executable& executable, const Source& source, const Run* run);

void to_json(nlohmann::json& stored, const Baseline& record);
void from_json(const nlohmann::json& stored, Baseline& record);

}  // namespace cushrink
