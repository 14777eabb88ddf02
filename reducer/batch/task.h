#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "reducer/job/job.h"
#include "report/report.h"

// A task is a job that is described in a file and run by `cushrink task FILE`, here or on a node of a cluster. It may
// be killed and run again at any time. It is done when its outcome lies beside that file.

namespace cushrink {

struct BatchTask {
  enum class Kind { reduction, corpus_entry, features };

  Kind kind = Kind::reduction;
  JobOptions job;
  std::optional<Seconds> time_limit;  // Over all its runs.
};

struct TaskResult {
  enum class State { done, bad_input, broken_environment };

  State state = State::done;
  std::string message;             // Unless it is done.
  Report report;                   // Of a corpus entry, without the bulky parts.
  std::vector<std::string> marks;  // The bug's (marks.h), or the program's PTX features.
};

void write_task(const std::filesystem::path& file, const BatchTask& task);
void write_outcome(const std::filesystem::path& task_file, const TaskResult& outcome);
// Nothing if there is none, or none that this version can read.
std::optional<TaskResult> read_outcome(const std::filesystem::path& task_file);
void forget_outcome(const std::filesystem::path& task_file);
// The task's next run starts from the beginning.
void forget_progress(const std::filesystem::path& task_file);

// Starts or continues the task, and writes its outcome. Throws Stopped after an interrupt.
void run_task(const std::filesystem::path& file, unsigned jobs, const Listener& listener);

// Hears of each task once, when it is done. Calls come one at a time.
using TaskListener = std::function<void(const std::filesystem::path& task_file)>;

// Whether the task is done after this attempt, counted from 1. One that died, or met a broken environment, gets more
// attempts, and then an outcome that says so with the end of its `log`.
bool settle(const std::filesystem::path& task_file, int attempt, const std::string& log);

// Runs each task in a process of its own, on `jobs` cores in all and at least `least_jobs` each. Throws Stopped.
void run_tasks_here(const std::vector<std::filesystem::path>& files, unsigned jobs, unsigned least_jobs,
                    Seconds time_limit, const TaskListener& done);

}  // namespace cushrink
