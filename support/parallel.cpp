#include "support/parallel.h"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <optional>

#include "support/process.h"

namespace cushrink {
namespace {

constexpr unsigned most_threads = 255;
constexpr unsigned least_by_default = 8;

thread_local bool in_arena = false;

struct Arena {
  // TBB counts the main thread, which only waits here.
  void limit(unsigned threads) {
    control.emplace(tbb::global_control::max_allowed_parallelism, threads + 1);
    arena.emplace(threads, 0);
  }
  Arena() { limit(std::clamp(usable_cores(), least_by_default, most_threads)); }

  std::optional<tbb::global_control> control;
  std::optional<tbb::task_arena> arena;
};

Arena& the_arena() {
  static auto* const arena = new Arena;  // Never destroyed: its threads may outlive main.
  return *arena;
}

}  // namespace

void limit_parallel_work(unsigned threads) { the_arena().limit(std::clamp(threads, 1U, most_threads)); }

void enqueue(std::function<void()> work) {
  the_arena().arena->enqueue([work = std::move(work)] {
    in_arena = true;
    work();
  });
}

bool is_in_arena() { return in_arena; }

}  // namespace cushrink
