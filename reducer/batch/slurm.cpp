#include "reducer/batch/slurm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <thread>

#include "reducer/job/folder.h"
#include "report/text.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/janitor.h"
#include "support/stop.h"
#include "support/text.h"

namespace cushrink {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t largest_array = 1000;  // Slurm's default MaxArraySize allows it.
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

// The jobs by cluster. `sbatch -M` names a job "NUMBER;CLUSTER", and other commands then need -M too.
std::map<Words, Words> by_cluster(const Words& ids) {
  std::map<Words, Words> numbers;
  for (const std::string& id : ids) {
    const std::size_t end = id.find(';');
    numbers[end == id.npos ? Words{} : Words{"-M" + id.substr(end + 1)}].push_back(id.substr(0, end));
  }
  return numbers;
}

// A controller that does not answer may still have them.
bool are_queued(const std::pair<Words, Words>& of_cluster) {
  Words words = {"squeue", "-h", "-o%i", fmt::format("-j{}", fmt::join(of_cluster.second, ","))};
  words.insert(words.end(), of_cluster.first.begin(), of_cluster.first.end());
  const ProcessResult queue = run({.arguments = words});
  if (!queue.succeeded()) return !contains_any(queue.err, {"Invalid job id"});
  return std::ranges::any_of(lines_of(queue.out),
                             [](std::string_view line) { return !line.empty() && !line.starts_with("CLUSTER:"); });
}

// The jobs that we wait for. Their numbers are kept in a file, for a run after this one is killed.
class Jobs {
 public:
  explicit Jobs(const fs::path& folder) : folder_(folder), list_(folder / "slurm-jobs") {
    if (fs::exists(list_)) ids_ = shell_split(read_file(list_));
  }

  // Submits as many of the files as the cluster takes now, and says how many. That is none only while it has others.
  std::size_t submit_some(std::span<const fs::path> files, const Slurm& slurm) {
    for (;;) {
      const std::size_t count = std::min(array_size_, files.size());
      const ProcessResult answer = submit(files.first(count), slurm);
      if (answer.succeeded() && !answer.out.empty()) {
        ids_.emplace_back(lines_of(answer.out).back());
        replace_file(list_, shell_join(ids_));
        return count;
      }
      const bool is_over_quota = contains_any(answer.err, {"MaxSubmit", "job submit limit"});
      if (is_over_quota && !ids_.empty()) return 0;
      if (count == 1 || !(is_over_quota || contains_any(answer.err, {"Invalid job array specification"})))
        throw EnvironmentError("sbatch refused the job: " + answer.err);
      array_size_ = count / 2;
    }
  }

  std::string last() const { return ids_.back().substr(0, ids_.back().find(';')); }

  // Calls `look` now and then.
  void wait(const std::function<void()>& look) {
    for (Seconds time(0.5); !ids_.empty(); time = std::min(time * 1.2, longest_pause)) {
      pause(time);
      if (std::ranges::none_of(by_cluster(ids_), are_queued)) ids_.clear();
      look();
    }
    fs::remove(list_);
  }

  // The list stays, so that a next run waits until the jobs have let go of their folders.
  void cancel() {
    if (ids_.empty()) return;
    const StopReason reason = stop_reason();
    request_stop(StopReason::none);
    for (auto [cluster, words] : by_cluster(ids_)) {
      words.insert(words.begin(), cluster.begin(), cluster.end());
      words.insert(words.begin(), "scancel");
      run({.arguments = words, .time_limit = Seconds(30)});
    }
    request_stop(reason);
  }

 private:
  ProcessResult submit(std::span<const fs::path> files, const Slurm& slurm) const {
    write_file(folder_ / "slurm.sh", batch_script(files));
    Words words = {"sbatch", "--job-name=cushrink", "--requeue", "--signal=B:USR1@30", "--output=/dev/null"};
    words.insert(words.end(), slurm.sbatch_options.begin(), slurm.sbatch_options.end());
    words.insert(words.end(), {"--parsable", fmt::format("--array=0-{}", files.size() - 1), folder_ / "slurm.sh"});
    // The job inherits this environment, and outlives the command and its scratch folder.
    return run({.arguments = words, .environment = {{"TMPDIR", fs::temp_directory_path()}, {owner_variable, ""}}});
  }

  std::size_t array_size_ = largest_array;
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
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): waiting takes the finished out of `files`.
    const std::vector<fs::path> batch = files;
    for (std::span rest(batch); !rest.empty();) {
      const std::size_t count = jobs.submit_some(rest, slurm);
      rest = rest.subspan(count);
      if (count == 0) {
        jobs.wait(take_finished);
      } else {
        listener.note(fmt::format("Submitted {}{} as Slurm job {}.", counted(count, "task"),
                                  attempt > 1 ? " again" : "", jobs.last()));
      }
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
  read_piped_input(task.job.settings);
  for (const fs::path& input : job.inputs) {
    if (!fs::exists(input)) throw UsageError(fmt::format("{}: no such file or folder", input.string()));
  }
  const fs::path folder = fs::absolute(job.folder / "slurm");
  const fs::path file = folder / "reduction.task";
  const LockedFolder lock(folder);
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
