#include "reducer/batch/slurm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <thread>

#include "reducer/job/folder.h"
#include "report/text.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/stop.h"

namespace cushrink {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t largest_array = 1000;  // Slurm's default MaxArraySize.
constexpr Seconds longest_pause(10);

// Slurm sends USR1 shortly before a job's time is up, and TERM when it is cancelled or pre-empted.
constexpr std::string_view script_text = R"sh(#!/bin/sh
set -- \
{files}
shift "$SLURM_ARRAY_TASK_ID"
exec >>"${{1%.task}}.log" 2>&1
{cushrink} task "$1" -j "${{SLURM_CPUS_PER_TASK:-$SLURM_CPUS_ON_NODE}}" &
task=$!
trap 'kill $task; wait $task || scontrol requeue "${{SLURM_ARRAY_JOB_ID}}_$SLURM_ARRAY_TASK_ID"; exit' USR1
trap 'kill $task; wait $task; exit' TERM
wait $task
)sh";

std::string log_of(fs::path task_file) {
  return fs::exists(task_file.replace_extension("log")) ? read_file(task_file) : "";
}

void pause(Seconds time) {
  constexpr auto step = std::chrono::milliseconds(50);
  for (; time.count() > 0; time -= step) {
    throw_if_stopped();
    std::this_thread::sleep_for(step);
  }
}

// The jobs that we wait for. Their numbers are kept in a file, for a run after this one is killed.
class Jobs {
 public:
  explicit Jobs(const fs::path& folder) : folder_(folder), list_(folder / "slurm-jobs") {
    if (fs::exists(list_)) ids_ = shell_split(read_file(list_));
  }

  std::string submit(std::span<const fs::path> files, const Slurm& slurm) {
    write_file(folder_ / "slurm.sh", batch_script(files));
    Words words = {"sbatch", "--job-name=cushrink", "--requeue", "--signal=B:USR1@30", "--output=/dev/null"};
    words.insert(words.end(), slurm.sbatch_options.begin(), slurm.sbatch_options.end());
    words.insert(words.end(), {"--parsable", fmt::format("--array=0-{}", files.size() - 1), folder_ / "slurm.sh"});
    // The job inherits this environment, and outlives the scratch folder that a command would get.
    const ProcessResult answer = run({.arguments = words, .environment = {{"TMPDIR", fs::temp_directory_path()}}});
    if (!answer.succeeded()) throw EnvironmentError("sbatch refused the job: " + answer.err);
    ids_.push_back(answer.out.substr(0, answer.out.find_first_of(";\n")));
    replace_file(list_, shell_join(ids_));
    return ids_.back();
  }

  // Calls `look` now and then. A controller that does not answer is waited for too.
  void wait(const std::function<void()>& look) {
    for (Seconds time(0.5); !ids_.empty(); time = std::min(time * 1.2, longest_pause)) {
      pause(time);
      const ProcessResult queue =
          run({.arguments = {"squeue", "-h", "-o%i", fmt::format("-j{}", fmt::join(ids_, ","))}});
      if (queue.succeeded() ? queue.out.empty() : queue.err.find("Invalid job id") != std::string::npos) ids_.clear();
      look();
    }
    fs::remove(list_);
  }

  // The list stays, so that a next run waits until the jobs have let go of their folders.
  void cancel() {
    if (ids_.empty()) return;
    const StopReason reason = stop_reason();
    request_stop(StopReason::none);
    Words words = ids_;
    words.insert(words.begin(), "scancel");
    run({.arguments = words, .time_limit = Seconds(30)});
    request_stop(reason);
  }

 private:
  fs::path folder_;
  fs::path list_;
  Words ids_;
};

void run_all(Jobs& jobs, std::vector<fs::path> files, const Slurm& slurm, const Listener& listener,
             const TaskListener& done) {
  const auto take = [&](const auto& is_done) {
    std::erase_if(files, [&](const fs::path& file) { return is_done(file) && (done(file), true); });
  };
  const auto take_finished = [&] {
    take([](const fs::path& file) {
      const std::optional<TaskResult> outcome = read_outcome(file);
      return outcome && outcome->state != TaskResult::State::broken_environment;
    });
  };
  jobs.wait(take_finished);
  for (int attempt = 1; !files.empty(); ++attempt) {
    for (std::size_t first = 0; first < files.size(); first += largest_array) {
      const std::size_t count = std::min(largest_array, files.size() - first);
      const std::string id = jobs.submit(std::span(files).subspan(first, count), slurm);
      listener.note(
          fmt::format("Submitted {}{} as Slurm job {}.", counted(count, "task"), attempt > 1 ? " again" : "", id));
    }
    jobs.wait(take_finished);
    take([&](const fs::path& file) { return settle(file, attempt, log_of(file)); });
  }
}

}  // namespace

std::string batch_script(std::span<const fs::path> task_files) {
  Words lines;
  for (const fs::path& file : task_files) lines.push_back("  " + shell_join({file}));
  return fmt::format(script_text, fmt::arg("files", fmt::format("{}", fmt::join(lines, " \\\n"))),
                     fmt::arg("cushrink", shell_join({this_program()})));
}

void run_tasks_with_slurm(const std::vector<fs::path>& files, const Slurm& slurm, const fs::path& folder,
                          const Listener& listener, const TaskListener& done) {
  for (const char* tool : {"sbatch", "squeue", "scancel"}) {
    if (!find_program(tool)) throw EnvironmentError(fmt::format("--slurm needs {}, which is not on PATH", tool));
  }
  Jobs jobs(folder);
  try {
    run_all(jobs, files, slurm, listener, done);
  } catch (...) {
    jobs.cancel();
    throw;
  }
}

Report reduce_with_slurm(const JobOptions& job, std::optional<Seconds> time_limit, const Slurm& slurm,
                         const Listener& listener) {
  BatchTask task{.job = job, .time_limit = time_limit};
  task.job.settings.working_folder = fs::current_path();
  for (const fs::path& input : job.inputs) {
    if (!fs::exists(input)) throw UsageError(fmt::format("{}: no such file or folder", input.string()));
  }
  const fs::path folder = fs::absolute(job.folder / "slurm");
  const fs::path file = folder / "reduction.task";
  const JobFolder lock(folder);
  forget_progress(file);
  write_task(file, task);
  listener.note("Follow it with: " + shell_join({"cushrink", "status", job.folder}));
  run_tasks_with_slurm({file}, slurm, folder, listener, [](const fs::path&) {});

  const TaskResult outcome = read_outcome(file).value();
  if (outcome.state == TaskResult::State::bad_input) throw UsageError(outcome.message);
  if (outcome.state == TaskResult::State::broken_environment) throw EnvironmentError(outcome.message);
  return outcome.report;
}

}  // namespace cushrink
