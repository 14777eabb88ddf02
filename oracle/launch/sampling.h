#pragma once

#include "oracle/launch/workers.h"

namespace cushrink::launch {

struct Samples {
  std::vector<Finding> findings;
  std::map<std::uint64_t, Launch> launches;  // Those that have findings.
  std::size_t checked = 0;                   // Kernels.
  std::vector<std::string> missed;           // For the user: each kernel that could not be checked, and why.
};

// For Launch::only_blocks: the first two, a middle one and the last.
std::vector<std::uint64_t> sample_of_blocks(const Launch& launch);

// For a program that the emulator did not run to its end: records launches of each of its kernels on the GPU, and gives
// the checker their first, middle and last block.
Samples check_samples(const Examination& examination, LaunchWorkers& workers);

// For Scout::run: the same for a program whose launches are not known yet, as it makes them. Adds those that have
// findings to `launches`.
Scout::Result check_as_it_runs(const Examination& so_far, LaunchWorkers& workers,
                               const std::function<bool(const Finding&)>& is_enough,
                               const std::function<bool()>& is_needless, std::map<std::uint64_t, Launch>& launches);

}  // namespace cushrink::launch
