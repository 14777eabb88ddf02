#pragma once

#include <vector>

#include "emulator/device.h"

namespace cushrink::emulator {

// The index of the n-th thread of a block, or of the n-th block of a grid.
inline Dim3 index_in(Dim3 extent, std::uint64_t n) {
  return {static_cast<std::uint32_t>(n % extent.x), static_cast<std::uint32_t>(n / extent.x % extent.y),
          static_cast<std::uint32_t>(n / extent.x / extent.y)};
}

// The blocks that a launch runs, in the order in which they start. Those of a cluster follow each other, by rank.
class Grid {
 public:
  // Throws Halt if the clusters do not fit the grid.
  Grid(const LaunchRequest& request, const Kernel& kernel);

  std::uint64_t block_count() const { return cluster_count_ * cluster.count(); }
  Dim3 block(std::uint64_t n) const;

  const Dim3 cluster;  // In blocks.
  Dim3 clusters;

 private:
  bool reversed_;
  std::uint64_t cluster_count_ = 0;
  std::vector<std::uint64_t> chosen_;  // Clusters. Empty for all.
};

}  // namespace cushrink::emulator
