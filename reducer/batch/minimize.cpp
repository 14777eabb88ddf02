#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "oracle/toolchain/toolkit.h"
#include "reducer/batch/corpus_report.h"
#include "reducer/batch/entries.h"
#include "reducer/batch/programs.h"
#include "reducer/job/folder.h"
#include "report/text.h"
#include "report/wording.h"
#include "support/errors.h"
#include "support/files.h"

namespace cushrink {
namespace {

constexpr unsigned least_jobs_on_a_gpu = 4;  // Fewer programs at once, since each has its own GPU processes.

bool lies_within(const fs::path& inner, const fs::path& outer) {
  return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

// Refuses a folder that holds something else. With `force`, an earlier corpus's results are dropped.
void claim_folder(const fs::path& output, const fs::path& input, bool force) {
  const fs::path record = output / "tasks/input";
  const bool is_ours = fs::exists(record);
  for (const char* name : {"bugs", "cover", "programs", "corpus.json", "index.html", "tasks"}) {
    if (is_ours || !fs::exists(output / name)) continue;
    throw UsageError(fmt::format("{} is in the way. Choose another folder with -o.", (output / name).string()));
  }
  if (is_ours && !force && read_file(record) != input.string()) {
    throw UsageError(
        fmt::format("{} holds the results for {}. Choose another folder with -o, or replace them with --force.",
                    output.string(), read_file(record)));
  }
  if (force) {
    fs::remove_all(output / "tasks");
    std::error_code ignored;
    for (const fs::path& folder : fs::directory_iterator(output / "programs", ignored)) JobFolder::discard(folder);
  }
  fs::create_directories(output / "tasks");
  replace_file(record, input.string());
}

class Minimization {
 public:
  Minimization(const CorpusOptions& options, JobOptions job, const Listener& listener)
      : options_(options), job_(std::move(job)), listener_(listener), corpus_{.settings = job_.settings} {
    corpus_.settings.working_folder = job_.settings.working_folder = fs::current_path();
  }

  // Programs with the same contents share a task. It is named after them and after the options that decide a result.
  void plan(const std::vector<fs::path>& programs) {
    nlohmann::json decisive = {job_.settings, job_.removed_passes, options_.cover};
    for (const char* name : {"jobs", "working_folder"}) decisive.front().erase(name);
    std::string bytes;
    nlohmann::json::to_cbor(decisive, bytes);
    for (const fs::path& program : programs) {
      const std::string name = program.lexically_relative(options_.input);
      try {
        const std::uint64_t key = content_hash(program, stable_hash(bytes));
        programs_[job_.folder / "tasks" / fmt::format("{:016x}.task", key)].push_back(name);
      } catch (const EnvironmentError& error) {
        corpus_.errors[name] = error.what();
      }
    }
  }

  void run(const std::optional<Slurm>& slurm) {
    const std::optional<Settings> here = slurm ? std::nullopt : std::optional(resolve(job_.settings));
    std::vector<fs::path> tasks;
    for (const auto& [file, names] : programs_) {
      if (needs_work(file, here)) tasks.push_back(file);
    }
    std::ranges::sort(tasks, {}, [&](const fs::path& file) { return programs_.at(file).front(); });
    for (const fs::path& file : tasks) write_task(file, task_for(file));
    listener_.note(fmt::format("{} to do, {} done before{}.", counted(tasks.size(), "program"),
                               programs_.size() - tasks.size(),
                               !here || options_.cover ? ""
                               : here->on_gpu()        ? ", on the GPU"
                                                       : ", on the emulator"));
    std::size_t count = 0;
    const TaskListener done = [&](const fs::path& file) {
      listener_.note(fmt::format("[{}/{}] {}: {}", ++count, tasks.size(), programs_.at(file).front(), describe(file)));
    };
    if (slurm) return run_tasks_with_slurm(tasks, *slurm, job_.folder / "tasks", listener_, done);
    const unsigned least_jobs = here->on_gpu() && !options_.cover ? least_jobs_on_a_gpu : 1;
    run_tasks_here(tasks, job_.settings.jobs, least_jobs, options_.program_time_limit, done);
  }

  Corpus collect() {
    std::vector<Entry> entries;
    for (const auto& [file, names] : programs_) {
      const std::optional<TaskResult> outcome = read_outcome(file);
      for (const std::string& name : names) {
        if (!outcome) {
          corpus_.pending.push_back(name);
        } else if (outcome->state == TaskResult::State::done) {
          entries.push_back({{name, results_of(file)}, *outcome});
        } else {
          corpus_.errors[name] = outcome->message;
        }
      }
    }
    std::ranges::sort(corpus_.pending);
    std::ranges::sort(entries, {}, [](const Entry& entry) { return entry.member.program; });
    if (options_.cover) {
      collect_cover(std::move(entries), options_.input, job_.folder, corpus_);
    } else {
      collect_bugs(std::move(entries), job_.folder, corpus_);
    }
    return corpus_;
  }

 private:
  static fs::path results_of(const fs::path& task_file) { return "programs" / task_file.stem(); }

  BatchTask task_for(const fs::path& file) const {
    BatchTask task{options_.cover ? BatchTask::Kind::features : BatchTask::Kind::corpus_entry, job_,
                   options_.program_time_limit};
    task.job.inputs = {options_.input / programs_.at(file).front()};
    task.job.folder /= results_of(file);
    task.job.force = true;
    return task;
  }

  // An outcome stands unless the machine failed it, has changed since, or now has more time for it.
  bool needs_work(const fs::path& file, const std::optional<Settings>& here) const {
    const std::optional<TaskResult> outcome = read_outcome(file);
    if (outcome && outcome->state == TaskResult::State::broken_environment) forget_outcome(file);
    if (!outcome || outcome->state == TaskResult::State::broken_environment) return true;
    if (outcome->state == TaskResult::State::bad_input || options_.cover) return false;
    const Report& report = outcome->report;
    const bool moved = here && (here->on_gpu() != (report.machine.device == "gpu") ||
                                toolkit(here->release.nvcc).version != report.machine.release_nvcc);
    const bool lost = !fs::exists(job_.folder / results_of(file) / "report.json");
    const bool has_more_time = !report.finished && report.seconds < 0.8 * options_.program_time_limit.count();
    if (moved || lost) forget_progress(file);
    if (has_more_time) forget_outcome(file);
    return moved || lost || has_more_time;
  }

  std::string describe(const fs::path& file) const {
    const TaskResult outcome = read_outcome(file).value();
    if (outcome.state != TaskResult::State::done)
      return "error: " + outcome.message.substr(0, outcome.message.find('\n'));
    if (options_.cover) return counted(outcome.marks.size(), "feature");
    if (!outcome.report.has_fault()) return "clean";
    return fmt::format("{}, {}", title(outcome.report.cause.kind), counted(outcome.report.after.tokens, "token"));
  }

  const CorpusOptions& options_;
  JobOptions job_;
  const Listener& listener_;
  Corpus corpus_;
  std::map<fs::path, std::vector<std::string>> programs_;  // By their task's file.
};

}  // namespace

Corpus minimize(const CorpusOptions& given, const JobOptions& given_job, const std::optional<Slurm>& slurm,
                const Listener& listener) {
  CorpusOptions options = given;
  JobOptions job = given_job;
  read_piped_input(job.settings);
  options.input = (fs::weakly_canonical(fs::absolute(given.input)) / "").parent_path();
  job.folder = (fs::weakly_canonical(fs::absolute(job.folder)) / "").parent_path();
  const std::vector<fs::path> programs = find_programs(options.input);
  if (lies_within(job.folder, options.input) || lies_within(options.input, job.folder)) {
    throw UsageError(fmt::format("the results in {} would mix with the input. Choose a folder apart with -o.",
                                 given_job.folder.string()));
  }
  const LockedFolder lock(job.folder);
  claim_folder(job.folder, options.input, job.force);

  Minimization minimization(options, job, listener);
  minimization.plan(programs);
  try {
    minimization.run(slurm);
  } catch (const Stopped&) {
    listener.note("Stopped. The same command goes on from here.");
  }
  Corpus corpus = minimization.collect();
  replace_file(job.folder / "index.html", corpus_html(corpus));
  replace_file(job.folder / "corpus.json", corpus_json(corpus));
  return corpus;
}

}  // namespace cushrink
