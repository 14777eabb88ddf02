#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <thread>

#include "reducer/job/progress.h"
#include "reducer/search/search.h"

namespace cushrink {

// Keeps a job's clock, and tells the listener of its progress whatever the job is waiting for. Thread-safe.
class ProgressReporter {
 public:
  // A resumed job goes on from the progress that it had saved.
  explicit ProgressReporter(Listener listener, Progress so_far = {});

  void begin(const std::string& stage, const std::string& step = {});
  void set_size_before(Size size);
  void set_size(Size size);
  void note(const std::string& text);
  Progress progress();
  // An observer that reports here. `elsewhere` is the size of what is not in the search.
  SearchObserver observer(Size elsewhere = {});

 private:
  void advance_clock();

  Listener listener_;
  std::mutex mutex_;
  Progress progress_;
  std::chrono::time_point<std::chrono::steady_clock, Seconds> start_;
  std::deque<std::pair<double, std::size_t>> recent_counts_;  // Seconds and candidates.
  std::jthread ticker_;
};

}  // namespace cushrink
