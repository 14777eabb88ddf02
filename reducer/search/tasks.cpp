#include "reducer/search/tasks.h"

#include <condition_variable>
#include <deque>
#include <mutex>

#include "support/parallel.h"

namespace cushrink {
struct Tasks::State {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Sequel> sequels;
};

Tasks::Tasks() : state_(std::make_unique<State>()) {}

Tasks::~Tasks() { abandon(); }

void Tasks::abandon() {
  std::unique_lock lock(state_->mutex);
  state_->changed.wait(lock, [&] { return state_->sequels.size() == running_; });
  state_->sequels.clear();
  running_ = 0;
}

void Tasks::enqueue(std::function<Sequel()> work) {
  ++running_;
  cushrink::enqueue([state = state_.get(), work = std::move(work)] {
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
