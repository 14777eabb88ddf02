#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "emulator/runtime/launch_observer.h"
#include "oracle/capture/protocol.h"

namespace cushrink::capture {

using Parameters = std::vector<std::vector<std::byte>>;

// One kernel in one process, and which of its launches are recorded: the first of each of a few shapes, and then ever
// fewer of the rest.
class WatchedKernel {
 public:
  explicit WatchedKernel(Sighting sighting);

  const Orders& orders() const { return orders_; }
  std::uint64_t launches() const { return launches_; }

  // Counts a launch, and says whether to record it.
  bool count(const Configuration& configuration);

  // The device must have finished the work that the launch follows.
  void record(const Configuration& configuration, Parameters parameters, const protocol::DeviceMemory& memory);

 private:
  Orders orders_;
  std::uint64_t launches_ = 0;
  std::vector<Configuration> shapes_;
};

}  // namespace cushrink::capture
