#include "reducer/batch/task.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "reducer/batch/cover.h"
#include "reducer/batch/marks.h"
#include "report/text.h"
#include "support/cbor.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/stop.h"

namespace cushrink {
namespace {

using nlohmann::json;

constexpr int format_version = 1;
constexpr int most_attempts = 3;

fs::path outcome_file(fs::path task_file) { return task_file.replace_extension("outcome"); }
// Says that the job in the task's folder is this task's own.
fs::path started_file(fs::path task_file) { return task_file.replace_extension("started"); }

void store(const fs::path& file, json contents) {
  contents["format"] = format_version;
  std::string bytes;
  json::to_cbor(contents, bytes);
  replace_file(file, bytes);
}

std::optional<json> load(const fs::path& file) {
  if (!fs::exists(file)) return {};
  json contents = read_cbor(read_file(file));
  if (!contents.is_object() || contents["format"] != format_version) return {};
  return contents;
}

BatchTask read_task(const fs::path& file) {
  const std::optional<json> stored = load(file);
  if (!stored) throw UsageError(fmt::format("{} is not a task of this version of cushrink", file.string()));
  BatchTask task{.kind = stored->at("kind"),
                 .job = {.inputs = stored->at("inputs"),
                         .settings = stored->at("settings"),
                         .folder = stored->at("folder"),
                         .force = stored->at("force"),
                         .removed_passes = stored->at("removed_passes")}};
  if (stored->contains("time_limit")) task.time_limit = Seconds(stored->at("time_limit").get<double>());
  return task;
}

// How long the task's job has run, if it can go on.
std::optional<Seconds> time_spent(const fs::path& file, const BatchTask& task) {
  try {
    if (fs::exists(started_file(file))) return Seconds(cushrink::status(task.job.folder).progress.seconds);
    return {};
  } catch (const UsageError&) {
    return {};
  }
}

Report reduce_or_resume(const fs::path& file, const BatchTask& task, const Listener& listener) {
  const std::optional<Seconds> spent = time_spent(file, task);
  if (task.time_limit) stop_after(std::max(*task.time_limit - spent.value_or(Seconds(0)), *task.time_limit / 10));
  if (spent) return resume(task.job.folder, task.job.settings.jobs, listener);
  const auto on_progress = [&](const Progress& progress) {
    if (!fs::exists(started_file(file))) write_file(started_file(file), "");
    listener.progress(progress);
  };
  JobOptions job = task.job;
  job.force = job.force || fs::exists(started_file(file));
  return reduce(job, {on_progress, listener.note});
}

void drop_bulky_parts(Report& report) {
  for (Behaviour* build : {&report.debug, &report.release, &report.reproducer_debug, &report.reproducer_release}) {
    *build = {.command = build->command};
  }
  report.originals.clear();
  report.passes.clear();
  report.history.clear();
}

TaskResult perform(const fs::path& file, const BatchTask& task, const Listener& listener) {
  if (task.kind == BatchTask::Kind::features) {
    if (task.time_limit) stop_after(*task.time_limit);
    return {.marks = ptx_features(release_ptx(task.job))};
  }
  TaskResult outcome{.report = reduce_or_resume(file, task, listener)};
  if (!outcome.report.finished && (stop_reason() == StopReason::interrupt || !outcome.report.has_fault())) {
    throw Stopped();
  }
  if (task.kind == BatchTask::Kind::corpus_entry && outcome.report.has_fault())
    outcome.marks = marks_of(outcome.report);
  if (task.kind == BatchTask::Kind::corpus_entry) drop_bulky_parts(outcome.report);
  return outcome;
}

}  // namespace

void write_task(const fs::path& file, const BatchTask& task) {
  const JobOptions& job = task.job;
  json stored = {{"kind", task.kind},    {"inputs", job.inputs}, {"settings", job.settings},
                 {"folder", job.folder}, {"force", job.force},   {"removed_passes", job.removed_passes}};
  if (task.time_limit) stored["time_limit"] = task.time_limit->count();
  store(file, stored);
}

void write_outcome(const fs::path& task_file, const TaskResult& outcome) {
  store(outcome_file(task_file),
        {{"state", outcome.state}, {"message", outcome.message}, {"report", outcome.report}, {"marks", outcome.marks}});
}

std::optional<TaskResult> read_outcome(const fs::path& task_file) {
  const std::optional<json> stored = load(outcome_file(task_file));
  if (!stored) return {};
  return TaskResult{stored->at("state"), stored->at("message"), stored->at("report"), stored->at("marks")};
}

void forget_outcome(const fs::path& task_file) { fs::remove(outcome_file(task_file)); }

void forget_progress(const fs::path& task_file) {
  fs::remove(started_file(task_file));
  forget_outcome(task_file);
}

void run_task(const fs::path& file, unsigned jobs, const Listener& listener) {
  BatchTask task = read_task(file);
  task.job.settings.jobs = jobs;
  try {
    write_outcome(file, perform(file, task, listener));
  } catch (const UsageError& error) {
    write_outcome(file, {TaskResult::State::bad_input, error.what()});
  } catch (const EnvironmentError& error) {
    write_outcome(file, {TaskResult::State::broken_environment, error.what()});
  } catch (const Stopped&) {
    if (stop_reason() != StopReason::time_limit) throw;
    write_outcome(file, {TaskResult::State::bad_input, "no verdict after " + duration_text(task.time_limit->count())});
  }
}

bool settle(const fs::path& task_file, int attempt, const std::string& log) {
  constexpr std::size_t log_tail = 500;
  const std::optional<TaskResult> outcome = read_outcome(task_file);
  if (outcome && outcome->state != TaskResult::State::broken_environment) return true;
  if (attempt < most_attempts) {
    forget_outcome(task_file);
    return false;
  }
  if (!outcome) {
    const std::string tail = log.substr(log.size() - std::min(log.size(), log_tail));
    write_outcome(task_file, {TaskResult::State::broken_environment,
                              fmt::format("its task ended {} times without a result. {}", attempt, tail)});
  }
  return true;
}

}  // namespace cushrink
