#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace cushrink {

// Calls work(0) to work(count - 1), begun in that order, on threads that may wait for long. Rethrows an exception.
template <typename Work>
void in_parallel(std::size_t count, std::size_t threads, Work work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(std::min(count, threads));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    });
  }
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace cushrink
