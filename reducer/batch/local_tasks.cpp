#include <atomic>
#include <mutex>

#include "reducer/batch/task.h"
#include "report/text.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/parallel.h"
#include "support/stop.h"

namespace cushrink {
namespace {

void run_until_settled(const fs::path& file, unsigned jobs, Seconds time_limit) {
  const Seconds last_resort = time_limit + std::chrono::minutes(1);  // The task keeps its own limit.
  for (int attempt = 1;; ++attempt) {
    const ProcessResult result =
        run({.arguments = {this_program(), "task", file, "-j", std::to_string(jobs)}, .time_limit = last_resort});
    if (result.end == ProcessResult::End::time_limit) {
      write_outcome(file, {TaskResult::State::bad_input, "no end after " + duration_text(last_resort.count())});
    }
    if (settle(file, attempt, result.err)) return;
  }
}

}  // namespace

void run_tasks_here(const std::vector<fs::path>& files, unsigned jobs, unsigned least_jobs, Seconds time_limit,
                    const TaskListener& done) {
  if (files.empty()) return;
  // Cores do more on programs of their own than together on one, where some candidates are judged in vain.
  const unsigned jobs_each = std::max<unsigned>(std::min(least_jobs, jobs), jobs / files.size());
  std::mutex mutex;
  std::atomic<std::size_t> next = 0;
  const auto work = [&](unsigned /*lane*/) {
    for (std::size_t index = next++; index < files.size(); index = next++) {
      throw_if_stopped();
      run_until_settled(files[index], jobs_each, time_limit);
      const std::lock_guard lock(mutex);
      done(files[index]);
    }
  };
  const std::vector<unsigned> lanes(jobs / jobs_each);
  for (const auto& lane : start_each(lanes, work)) lane.get();
}

}  // namespace cushrink
