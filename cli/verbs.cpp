#include "cli/verbs.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/doctor.h"
#include "cli/progress_display.h"
#include "passes/pass.h"
#include "reducer/batch/corpus_report.h"
#include "reducer/batch/replay.h"
#include "reducer/batch/slurm.h"
#include "reducer/job/capture_job.h"
#include "report/report.h"
#include "report/text.h"
#include "source/symbol_name.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/refusal.h"
#include "support/stop.h"

namespace cushrink {
namespace {

using Verb = Invocation::Verb;

template <typename Work>
auto with_progress(const Invocation& invocation, Work work) {
  ProgressDisplay display(stderr, invocation.quiet);
  return work(display.listener());
}

// With --json, standard output holds nothing else.
void print_result(const Invocation& invocation, const std::string& summary, const std::string& json) {
  std::fputs(summary.c_str(), invocation.json ? stderr : stdout);
  if (invocation.json) std::fputs(json.c_str(), stdout);
}

// A time limit is an ordinary end, unless it came before any fault was seen.
ExitCode exit_code(bool found_fault, bool finished) {
  if (!finished && (stop_reason() == StopReason::interrupt || !found_fault)) return ExitCode::interrupted;
  return found_fault ? ExitCode::success : ExitCode::no_fault;
}

Report run_job(const Invocation& invocation, const Listener& listener) {
  const JobOptions& job = invocation.job;
  if (invocation.verb == Verb::check) return check(job, listener);
  if (invocation.verb == Verb::resume) return resume(job.folder, job.settings.jobs, listener);
  if (invocation.verb == Verb::script) return reduce_with_script(invocation.script, listener);
  if (invocation.slurm) return reduce_with_slurm(job, invocation.time_limit, *invocation.slurm, listener);
  return reduce(job, listener);
}

ExitCode job(const Invocation& invocation) try {
  const Report report = with_progress(invocation, [&](const Listener& to) { return run_job(invocation, to); });
  print_result(invocation, terminal_summary(report, invocation.job.folder), json_report(report));
  return exit_code(invocation.verb == Verb::script || report.has_fault(), report.finished);
} catch (const Refusal& refusal) {
  print_result(invocation, "", json_text({{"format", 1}, {"refusal", refusal.what()}}));
  throw;
}

ExitCode capture_launches(const Invocation& invocation) {
  const fs::path& folder = invocation.job.folder;
  const capture::Capture captured =
      with_progress(invocation, [&](const Listener& to) { return capture_command(invocation.job, to); });
  std::string summary = fmt::format("`{}` ended with {}.\n", captured.command, captured.ending);
  for (const capture::CapturedKernel& kernel : captured.kernels) {
    summary += fmt::format("  {}: {} recorded, with its {}\n", name_without_parameters(kernel.name),
                           kernel.launches.size(), kernel.text().is_ptx ? "PTX" : "source");
  }
  for (const std::string& note : captured.notes) summary += note + '\n';
  summary += fmt::format("Next:     {}\n", shell_join({"cushrink", "reduce", folder}));
  print_result(invocation, printable(summary), read_file(folder / "capture.json"));
  return ExitCode::success;
}

ExitCode show_status(const Invocation& invocation) {
  const fs::path& folder = invocation.job.folder;
  const auto [state, progress] = cushrink::status(folder);
  const char* name = std::array{"running", "stopped", "finished"}.at(static_cast<std::size_t>(state));
  std::string summary = fmt::format("{}: {}\n{}\n", folder.string(), name, progress_text(progress));
  if (state == JobStatus::State::finished) {
    summary = fmt::format("{}: {}\n{}", folder.string(), name, terminal_summary(resume(folder, 1), folder));
  } else if (state == JobStatus::State::stopped) {
    summary += fmt::format("Continue it with: {}\n", shell_join({"cushrink", "resume", folder}));
  }
  const auto size = [](Size of) { return nlohmann::ordered_json{{"tokens", of.tokens}, {"lines", of.lines}}; };
  print_result(invocation, summary,
               json_text({{"format", 1},
                          {"state", name},
                          {"stage", progress.stage},
                          {"size", {{"before", size(progress.before)}, {"now", size(progress.now)}}},
                          {"candidates", progress.candidates},
                          {"seconds", progress.seconds}}));
  return ExitCode::success;
}

ExitCode minimize_corpus(const Invocation& invocation) {
  const Corpus corpus = with_progress(invocation, [&](const Listener& listener) {
    return minimize(invocation.corpus, invocation.job, invocation.slurm, listener);
  });
  print_result(invocation, corpus_summary(corpus, invocation.job.folder), corpus_json(corpus));
  const bool found = corpus.cover ? !corpus.cover->kept.empty() : !corpus.groups.empty();
  const bool all_broken = !found && corpus.clean.empty() && corpus.pending.empty();
  return all_broken ? ExitCode::usage : exit_code(found, corpus.pending.empty());
}

ExitCode replay_corpus(const Invocation& invocation) {
  const JobOptions& options = invocation.job;
  const std::vector<Replay> replays = replay(options.folder, options.settings);
  replace_file(invocation.junit.empty() ? options.folder / "replay.xml" : invocation.junit, replay_junit(replays));
  print_result(invocation, replay_summary(replays), replay_json(replays));
  if (count(replays, Replay::State::error) > 0) return ExitCode::environment;
  return exit_code(count(replays, Replay::State::present) > 0, true);
}

ExitCode list_passes() {
  std::size_t width = 0;
  for (const Pass* pass : all_passes()) width = std::max(width, pass->name().size());
  for (const Pass* pass : all_passes()) fmt::print("{:<{}}  {}\n", pass->name(), width, pass->summary());
  return ExitCode::success;
}

ExitCode task(const Invocation& invocation) {
  with_progress(invocation,
                [&](const Listener& listener) { run_task(invocation.task, invocation.job.settings.jobs, listener); });
  return ExitCode::success;
}

}  // namespace

ExitCode perform(const Invocation& invocation) {
  stop_on_signals();
  // Beside the candidates, a search has one task that saves its state.
  limit_parallel_work(std::max(invocation.job.settings.jobs, invocation.script.jobs) + 1);
  // Under Slurm a reduction's clock starts with its job, and not while it queues.
  const bool limit_is_the_jobs = invocation.slurm && invocation.verb == Verb::reduce;
  if (invocation.time_limit && !limit_is_the_jobs) stop_after(*invocation.time_limit);
  switch (invocation.verb) {
    case Verb::capture:
      return capture_launches(invocation);
    case Verb::status:
      return show_status(invocation);
    case Verb::minimize:
      return minimize_corpus(invocation);
    case Verb::replay:
      return replay_corpus(invocation);
    case Verb::doctor:
      return doctor(invocation.job.settings.release.nvcc);
    case Verb::list_passes:
      return list_passes();
    case Verb::task:
      return task(invocation);
    default:
      return job(invocation);
  }
}

}  // namespace cushrink
