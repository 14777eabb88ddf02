#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "support/process.h"

namespace cushrink {

// Runs slow work in the arena and hands each result back to the one thread that owns this object. The search's
// state is only ever touched by that thread, so it needs no locks.
class Tasks {
 public:
  using Sequel = std::function<void()>;

  Tasks();
  ~Tasks();

  // Calls `work` on another thread. Then `finish` calls `sequel` with its result and its duration.
  template <typename Work, typename Then>
  void start(Work work, Then sequel) {
    enqueue([work = std::move(work), sequel = std::move(sequel)]() -> Sequel {
      const auto start = std::chrono::steady_clock::now();
      auto result = work();
      const Seconds time = std::chrono::steady_clock::now() - start;
      return [sequel, result = std::move(result), time] { sequel(result, time); };
    });
  }

  std::size_t running() const { return running_; }
  // Waits up to `time` for some work to end, and calls the sequels of all that has. Throws what the work threw.
  void finish(Seconds time);
  // Waits for the work that is running, and drops its sequels.
  void abandon();

 private:
  void enqueue(std::function<Sequel()> work);

  struct State;
  std::unique_ptr<State> state_;
  std::size_t running_ = 0;
};

}  // namespace cushrink
