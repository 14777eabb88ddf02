#include "emulator/machine/grid.h"

#include <set>

#include "emulator/machine/launch.h"

namespace cushrink::emulator {

Grid::Grid(const LaunchRequest& request, const Kernel& kernel)
    : cluster(request.cluster == Dim3{} ? kernel.cluster.value_or(Dim3{}) : request.cluster),
      reversed_(request.reversed) {
  constexpr std::uint64_t most_cluster_blocks = 16;
  const Dim3 grid = request.grid;
  if (cluster.count() == 0 || cluster.count() > most_cluster_blocks || grid.x % cluster.x != 0 ||
      grid.y % cluster.y != 0 || grid.z % cluster.z != 0)
    throw Halt{Status::launch_failure};
  clusters = {grid.x / cluster.x, grid.y / cluster.y, grid.z / cluster.z};

  std::set<std::uint64_t> chosen;
  for (const std::uint64_t number : request.only_blocks) {
    if (number >= grid.count()) continue;
    const auto [x, y, z] = index_in(grid, number);
    chosen.insert((std::uint64_t{z / cluster.z} * clusters.y + y / cluster.y) * clusters.x + x / cluster.x);
  }
  chosen_.assign(chosen.begin(), chosen.end());
  cluster_count_ = request.only_blocks.empty() ? clusters.count() : chosen_.size();
}

Dim3 Grid::block(std::uint64_t n) const {
  std::uint64_t number = n / cluster.count();
  if (reversed_) number = cluster_count_ - 1 - number;
  const Dim3 outer = index_in(clusters, chosen_.empty() ? number : chosen_[number]);
  const Dim3 inner = index_in(cluster, n % cluster.count());
  return {outer.x * cluster.x + inner.x, outer.y * cluster.y + inner.y, outer.z * cluster.z + inner.z};
}

}  // namespace cushrink::emulator
