#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "support/process.h"

namespace cushrink {

// Warm processes that answer requests, so that a crash or an endless loop costs one process and never the run.
// They start on demand, outlive the thread that first used them, and die with the pool or with us. Thread-safe.
class WorkerPool {
 public:
  struct Reply {
    enum class End { answered, crashed, time_limit };

    End end = End::answered;
    std::string bytes;  // The answer, or the last of the worker's standard error.
  };

  // At most `size` requests are served at once. `spares` more workers are kept started, from now on, to take the
  // place of one that is lost. The command's `environment` and `memory_limit` apply to each worker.
  WorkerPool(Command command, unsigned size, unsigned spares = 0);
  ~WorkerPool();

  // Goes to the most recently used idle worker. Neither its start nor the wait for it counts against `time_limit`.
  // Throws EnvironmentError if a worker cannot start, and Stopped.
  Reply ask(std::string_view request, Seconds time_limit);

  // How many workers had to be replaced.
  std::size_t lost() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct Answer {
  std::string bytes;
  bool retire = false;  // The process is spoilt: deliver this answer, then replace it.
};

// A worker's main loop. Calling it says that the worker is ready. Returns when the pool lets go.
void serve(const std::function<Answer(std::string_view request)>& handle);

}  // namespace cushrink
