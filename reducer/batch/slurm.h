#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reducer/batch/task.h"

namespace cushrink {

struct Slurm {
  std::vector<std::string> sbatch_options;
};

// The batch script of a job array with one element for each task.
std::string batch_script(std::span<const std::filesystem::path> task_files);

// Submits the tasks, waits, and submits again those that fail. The nodes must see `folder`, the tasks' files and this
// program at the same paths. Jobs of an earlier call that was killed are waited for first. A stop cancels the jobs
// and throws Stopped.
void run_tasks_with_slurm(const std::vector<std::filesystem::path>& files, const Slurm& slurm,
                          const std::filesystem::path& folder, const Listener& listener, const TaskListener& done);

// `reduce`, on a node.
Report reduce_with_slurm(const JobOptions& job, std::optional<Seconds> time_limit, const Slurm& slurm,
                         const Listener& listener = {});

}  // namespace cushrink
