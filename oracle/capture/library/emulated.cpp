// Watches launches where the emulated runtime stands in for a GPU.
#include "oracle/capture/library/connection.h"
#include "oracle/capture/library/watched_kernel.h"

using namespace cushrink;

extern "C" protocol::LaunchObserver cushrink_observe_launch;

// The runtime makes one launch at a time.
void cushrink_observe_launch(const protocol::ObservedLaunch& launch, const protocol::DeviceMemory& memory) {
  static auto* const kernels = new std::map<std::string, capture::WatchedKernel>;
  capture::WatchedKernel& kernel = kernels->try_emplace(launch.kernel, capture::Sighting{launch.kernel}).first->second;
  const capture::Configuration configuration{launch.grid, launch.block, launch.cluster, launch.dynamic_shared_bytes,
                                             launch.stack_limit};
  if (!kernel.count(configuration)) return;
  capture::Parameters parameters;
  for (const std::span<const std::byte> bytes : launch.parameters) parameters.emplace_back(bytes.begin(), bytes.end());
  kernel.record(configuration, std::move(parameters), memory);
}
