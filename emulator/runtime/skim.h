#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "emulator/device.h"

namespace cushrink::runtime {

// Spreads a short check over all the kernels of a long program. Each has an allowance of warp instructions, of which
// one launch may take a part. A launch that would take more runs only a sample of its blocks.
class Skim {
 public:
  using Emulate = std::function<emulator::LaunchResult(const emulator::LaunchRequest&)>;

  explicit Skim(std::uint64_t allowance) : allowance_(allowance) {}

  // Runs as much of the launch as the allowance covers, in up to two parts. What the cuts, in this launch or earlier
  // ones, may have caused is taken out of the results. The blocks of a cooperative launch run all or not at all.
  std::vector<emulator::LaunchResult> run(emulator::LaunchRequest request, std::uint64_t launch, bool cooperative,
                                          const Emulate& emulate);

  bool has_cut() const { return has_cut_; }

 private:
  struct Spending {
    std::uint64_t instructions = 0;
    std::optional<std::uint64_t> per_warp;  // In its latest launch.
  };

  Spending& spending_of(const emulator::LaunchRequest& request);
  std::uint64_t affordable_blocks(const emulator::LaunchRequest& request);
  emulator::LaunchResult run_part(emulator::LaunchRequest request, std::uint64_t launch, const Emulate& emulate);
  void note_cut(std::uint64_t launch);

  std::uint64_t allowance_;  // UINT64_MAX if the run does not skim.
  std::map<std::pair<std::string, bool>, Spending> kernels_;
  bool has_cut_ = false;
};

}  // namespace cushrink::runtime
