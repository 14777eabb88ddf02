#pragma once

#include <map>
#include <optional>
#include <vector>

#include "oracle/launch/identity.h"

namespace cushrink::launch {

// The release build with the lines that the checker needs.
inline Build checked_release(bool assembled) { return {Side::release, assembled, {"-lineinfo"}}; }

// The debug build with the release build's macros, if they differ. An uninitialised read in code that only the release
// build compiles shows in no other.
std::optional<Build> with_release_macros(const Settings& settings);

// One kernel on one launch, under an identity's limits. The emulator gives the same answer every time, so each of its
// runs is made once. A build that failed gives an `unsupported` outcome.
class Runs {
 public:
  Runs(LaunchWorkers& workers, const Identity& identity, KernelCode& code, const TypedLaunch& launch)
      : workers_(workers), identity_(identity), code_(code), launch_(launch) {}

  const Identity& identity() const { return identity_; }
  const Settings& settings() const { return workers_.settings(); }
  KernelCode& code() { return code_; }

  // The cheapest build of the side that can show the fault on the emulator.
  Build usual(Side side) const;
  const Outcome& emulated(const Build& build);
  // For a run that may have met the budget only because it is slow.
  Outcome emulated_patiently(const Build& build);
  // Whether the debug build then runs to its end.
  bool ends_with_largest_stack();
  const Outcome& sanitized();
  Outcome on_gpu(const Build& build);
  // What the GPU's release run is compared with: the emulator's debug run if that is a witness, or else the GPU's.
  Outcome gpu_reference();

  Comparison compare(const Outcome& debug, const Outcome& release) const;
  Comparison compare_on_emulator();
  // Runs both builds there, unless the user made the emulator the reference.
  Comparison compare_on_gpu();
  bool is_cured_by(const std::vector<std::string>& flags);
  std::vector<Finding> findings(const Outcome& outcome) const;

 private:
  Outcome emulate(const Code& code, std::uint64_t budget, bool check);

  LaunchWorkers& workers_;
  const Identity& identity_;
  KernelCode& code_;
  const TypedLaunch& launch_;
  std::map<Build, Outcome> emulated_;
  std::optional<Outcome> sanitized_;
};

}  // namespace cushrink::launch
