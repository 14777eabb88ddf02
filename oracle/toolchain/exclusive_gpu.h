#pragma once

#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "support/process.h"
#include "support/worker.h"

namespace cushrink {

// A GPU in exclusive-process mode admits one process at a time. Here they take turns. Thread-safe.
class ExclusiveGpu {
 public:
  // The GPU is free for a process of the caller's while the lock lives.
  [[nodiscard]] std::unique_lock<std::mutex> take_turn();
  // The worker stays on the GPU for the next request, until something else needs it.
  WorkerPool::Reply ask(const Command& worker, std::string_view request, Seconds time_limit);

 private:
  std::mutex turn_;
  std::optional<WorkerPool> resident_;
  std::vector<std::string> residents_arguments_;
};

// Null unless the first GPU is in that mode.
ExclusiveGpu* exclusive_gpu();

}  // namespace cushrink
