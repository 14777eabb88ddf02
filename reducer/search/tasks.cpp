#include "reducer/search/tasks.h"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <condition_variable>
#include <deque>
#include <mutex>

namespace cushrink {
namespace {

// Our tasks wait for other processes, so TBB's limit of a thread for each core does not suit them.
int lift_thread_limit(unsigned width) {
  constexpr std::size_t most_threads = 1024;
  static const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, most_threads);
  return static_cast<int>(width);
}

}  // namespace

struct Tasks::State {
  explicit State(unsigned width) : arena(lift_thread_limit(width), 0) {}

  tbb::task_arena arena;
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Sequel> sequels;
};

Tasks::Tasks(unsigned width) : state_(std::make_unique<State>(width)) {}

Tasks::~Tasks() { abandon(); }

void Tasks::abandon() {
  std::unique_lock lock(state_->mutex);
  state_->changed.wait(lock, [&] { return state_->sequels.size() == running_; });
  state_->sequels.clear();
  running_ = 0;
}

void Tasks::enqueue(std::function<Sequel()> work) {
  ++running_;
  state_->arena.enqueue([state = state_.get(), work = std::move(work)] {
    Sequel sequel;
    try {
      sequel = work();
    } catch (...) {
      sequel = [error = std::current_exception()] { std::rethrow_exception(error); };
    }
    const std::lock_guard lock(state->mutex);
    state->sequels.push_back(std::move(sequel));
    state->changed.notify_one();
  });
}

void Tasks::finish(Seconds time) {
  std::unique_lock lock(state_->mutex);
  state_->changed.wait_for(lock, time, [&] { return !state_->sequels.empty(); });
  while (!state_->sequels.empty()) {
    const Sequel sequel = std::move(state_->sequels.front());
    state_->sequels.pop_front();
    --running_;
    lock.unlock();
    sequel();
    lock.lock();
  }
}

}  // namespace cushrink
