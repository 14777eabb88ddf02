#include "oracle/toolchain/exclusive_gpu.h"

#include "oracle/toolchain/toolkit.h"

namespace cushrink {

std::unique_lock<std::mutex> ExclusiveGpu::take_turn() {
  std::unique_lock turn(turn_);
  resident_.reset();
  return turn;
}

WorkerPool::Reply ExclusiveGpu::ask(const Command& worker, std::string_view request, Seconds time_limit) {
  const std::lock_guard lock(turn_);
  if (!resident_ || worker.arguments != residents_arguments_) resident_.emplace(worker, 1);
  residents_arguments_ = worker.arguments;
  return resident_->ask(request, time_limit);
}

ExclusiveGpu* exclusive_gpu() {
  // Never destroyed: a worker dies with us anyway.
  static ExclusiveGpu* const gpu = !gpus().empty() && gpus().front().is_exclusive ? new ExclusiveGpu : nullptr;
  return gpu;
}

}  // namespace cushrink
