#pragma once

#include "oracle/run/comparison.h"
#include "oracle/run/testbed.h"
#include "support/memo.h"

namespace cushrink {

// How much of a program may be built in a quicker way than the user's. The verdict is then only a guess.
enum class Likeness {
  none,
  all,  // The warm Clang builds whatever it can for the emulator.
  // For a fault that the host compiler's optimiser shows, Clang builds only the debug side. A program that has lost its
  // device code goes straight to the host compiler.
  unoptimised,
};

// A whole program, built by nvcc and run in processes of its own.
class ProgramTestbed final : public Testbed {
 public:
  ProgramTestbed(Source source, std::optional<Source> twin, Settings settings, Baseline baseline,
                 Likeness likeness = Likeness::none);

  // These three are for before the testbed builds or runs with nvcc's code.
  void adopt(const Both<Executable>& executables);
  void adopt(const Both<Run>& runs);
  void set_baseline(Baseline baseline) { baseline_ = std::move(baseline); }

  const Settings& settings() const override { return settings_; }
  const Source& source() const override { return source_; }
  const std::optional<Source>& twin() const override { return twin_; }
  bool is_whole_program() const override { return true; }
  Built built(const Way& way) override;
  Checked check(const Way& way) override;
  std::optional<Divergence> compare(const Way& reference, const Way& other) override;
  std::optional<std::vector<Finding>> sanitize() override;

  const Executable& executable(const Way& way);
  // Null if there is nothing to run.
  const Run* first_run(const Way& way);
  // For a report.
  Behaviour behaviour(const Way& way);

 private:
  const Source& source_of(const Way& way) const { return way.source ? *way.source : source_; }
  const std::optional<std::string>& ptx_by_clang(const Way& way);
  bool takes_likeness(const Way& way) const;
  Limits limits_for(const Way& way) const;
  std::optional<Run> run(const Way& way);
  std::optional<Run> next_run(const Way& way);

  Source source_;
  std::optional<Source> twin_;
  Settings settings_;
  Baseline baseline_;
  Likeness likeness_;
  Memo<std::string, Executable> executables_;
  Memo<std::string, std::optional<std::string>> clang_builds_;
  Memo<std::string, std::optional<Run>> runs_;
  Memo<bool, std::optional<std::vector<Finding>>> sanitized_;
};

// The side as the user runs it.
inline Way plain_way(const Settings& settings, Side side) {
  return {.side = side, .assembled = true, .on_gpu = !is_emulated(settings, side)};
}

}  // namespace cushrink
