#include <mutex>

#include "reducer/batch/in_parallel.h"
#include "reducer/batch/task.h"
#include "report/text.h"
#include "support/files.h"
#include "support/installation.h"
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
  in_parallel(files.size(), jobs / jobs_each, [&](std::size_t index) {
    throw_if_stopped();
    run_until_settled(files[index], jobs_each, time_limit);
    const std::lock_guard lock(mutex);
    done(files[index]);
  });
}

}  // namespace cushrink
