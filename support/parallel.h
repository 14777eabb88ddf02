#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <memory>
#include <vector>

// All parallel work runs in one TBB arena, so that -j bounds the load.
namespace cushrink {

// Until this is called, the arena has a thread for each core, and some more on a small machine.
void limit_parallel_work(unsigned threads);

// The work must not throw.
void enqueue(std::function<void()> work);

bool is_in_arena();

// Work that runs beside its owner if a thread is free. A thread of the arena that asks for the result first does the
// work itself, so tasks can wait for tasks. Destroying a task cancels it, or waits for it if it has begun.
template <typename Result>
class Task {
 public:
  Task() = default;
  explicit Task(std::function<Result()> work) : state_(std::make_shared<State>(std::move(work))) {
    enqueue([state = state_] { state->run(); });
  }
  Task(Task&&) noexcept = default;
  Task& operator=(Task&& other) noexcept {
    state_.swap(other.state_);
    return *this;
  }
  ~Task() {
    if (state_ && state_->claimed.exchange(true)) state_->result.wait();
  }

  explicit operator bool() const { return state_ != nullptr; }
  bool is_done() const { return state_->result.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

  // Throws what the work threw.
  decltype(auto) get() const {
    if (is_in_arena()) state_->run();
    return state_->result.get();
  }

 private:
  struct State {
    explicit State(std::function<Result()> given) : work(std::move(given)) {}
    void run() {
      if (!claimed.exchange(true)) work();
    }

    std::packaged_task<Result()> work;
    std::shared_future<Result> result = work.get_future();
    std::atomic<bool> claimed = false;
  };

  std::shared_ptr<State> state_;
};

template <typename Work>
auto start(Work work) {
  return Task<decltype(work())>(std::move(work));
}

// A task for `work(item)` of each item, begun in their order. The items must outlive the tasks.
template <typename Items, typename Work>
auto start_each(const Items& items, const Work& work) {
  std::vector<Task<decltype(work(*items.begin()))>> tasks;
  tasks.reserve(items.size());
  for (const auto& item : items) tasks.push_back(start([work, &item] { return work(item); }));
  return tasks;
}

}  // namespace cushrink
