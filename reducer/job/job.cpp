#include "reducer/job/job.h"

#include "oracle/capture/recording.h"
#include "oracle/launch/sampling.h"
#include "oracle/launch/warm_up.h"
#include "oracle/run/patterns.h"
#include "reducer/job/choose_passes.h"
#include "reducer/job/intake.h"
#include "reducer/job/reduction.h"

namespace cushrink {
namespace {

JobOptions settled(JobOptions options) {
  // Wrong names and patterns are refused before anything is built.
  passes_without(options.removed_passes);
  shows_failure("", options.settings.failure_pattern);
  capture::pattern_of("--kernel", options.settings.kernel_pattern);
  options.settings = resolve(options.settings);
  return options;
}

// In the arena, so that it counts against -j.
template <typename Action>
auto persistently(const Action& action) {
  return start([&] { return with_retries(first_retry_pause, action); }).get();
}

Case investigate_input(const JobOptions& options, const Input& input, ProgressReporter& reporter) {
  reporter.set_size_before(measure(input.source.text()));
  reporter.begin("examining", "building and running");
  reporter.note(input.settings.on_gpu() ? "Running on the GPU." : "Running on the emulator.");
  const auto workers = std::make_shared<launch::LaunchWorkers>(input.settings);
  const auto warming = launch::warm_up(input.source, *workers);
  std::map<std::uint64_t, Launch> scouted;
  Scout scout{.is_enough = settles(input.settings, options.finding)};
  scout.run = [&](const Examination& so_far, const std::function<bool()>& is_needless) {
    reporter.begin("examining", "waiting for a long run, and checking its launches");
    return launch::check_as_it_runs(so_far, *workers, scout.is_enough, is_needless, scouted);
  };
  const Examination examination = persistently([&] { return examine(input.source, input.settings, scout); });
  if (!examination.scouted) scouted.clear();
  Case investigated{examination};
  try {
    const auto on_step = [&](const std::string& step) { reporter.begin("isolating", step); };
    investigated = persistently([&] { return investigate(examination, options.finding, on_step, workers, scouted); });
  } catch (const Stopped&) {
    if (examination.findings.empty()) throw;
    investigated.fault.finding = examination.findings.front();
  }
  for (const std::string& note : investigated.examination.notes) reporter.note(note);
  return investigated;
}

Intake::Result investigate(const JobOptions& options, Intake& intake, ProgressReporter& reporter) {
  return intake.investigate(reporter, [&](const Input& input) { return investigate_input(options, input, reporter); });
}

Report first_report(const JobOptions& options, const Intake::Result& taken) {
  const CapturedCase& investigated = taken.investigated;
  Report report = report_on(investigated.found.examination);
  report.inputs.assign(options.inputs.begin(), options.inputs.end());
  report.originals = investigated.originals;
  report.cause = taken.cause ? *taken.cause : first_verdict(investigated.found);
  if (investigated.ptx) report.reproducer_name = "repro.ptx";
  return report;
}

Report reduce_from_start(const JobFolder& folder, JobRecord job, Intake intake, ProgressReporter& reporter) {
  const Intake::Result taken = investigate(job.options, intake, reporter);
  const Case& investigated = taken.investigated.found;
  job.report = first_report(job.options, taken);
  if (investigated.has_fault()) {
    Reduction reduction(folder, {std::move(job)}, reporter);
    if (!taken.cause) return reduction.start(investigated);
    const Examination& examination = investigated.examination;
    return reduction.start(examination.settings, examination.source, [&] { return start_of(taken.investigated); });
  }

  job.progress = reporter.progress();
  job.progress.stage = JobRecord::finished;
  job.report.seconds = job.progress.seconds;
  job.report.finished = true;
  write_reports(job.report, folder.path());
  save_checkpoint(folder.path(), job, {});
  return job.report;
}

}  // namespace

Report check(const JobOptions& given, const Listener& listener) {
  ProgressReporter reporter(listener);
  const JobOptions options = settled(given);
  Intake intake(options);
  std::optional<JobFolder> folder;
  if (!options.folder.empty()) folder.emplace(options.folder).start_afresh(options.force, options.inputs);

  const Intake::Result taken = investigate(options, intake, reporter);
  const Case& investigated = taken.investigated.found;
  const Examination& examination = investigated.examination;
  Report report = first_report(options, taken);
  try {
    const auto listings = start_each(std::span(both_sides), [&](Side side) {
      return folder && investigated.has_fault() ? disassemble(examination.executables[side], examination.settings, side)
                                                : "";
    });
    if (investigated.has_fault() && !taken.cause) {
      reporter.begin("diagnosing");
      report.cause = persistently([&] { return diagnose(investigated); });
    }
    report.debug.sass = listings[0].get();
    report.release.sass = listings[1].get();
    report.finished = true;
  } catch (const Stopped&) {
    report.finished = false;
  }
  report.seconds = reporter.progress().seconds;
  if (folder) write_reports(report, folder->path());
  return report;
}

Report reduce(const JobOptions& given, const Listener& listener) {
  ProgressReporter reporter(listener);
  JobRecord job{.options = settled(given), .progress = {.stage = "examining"}};
  Intake intake(job.options);
  const JobFolder folder(given.folder);
  folder.start_afresh(given.force, given.inputs);
  save_checkpoint(folder.path(), job, {});
  return reduce_from_start(folder, std::move(job), std::move(intake), reporter);
}

Report resume(const fs::path& path, unsigned jobs, const Listener& listener) {
  // A finished job needs no lock, and its folder may be read-only.
  Checkpoint checkpoint = load_checkpoint(path, listener.note);
  if (checkpoint.job.progress.stage == JobRecord::finished) return checkpoint.job.report;
  const JobFolder folder(path);
  checkpoint = load_checkpoint(path, [](const std::string&) {});
  JobRecord& job = checkpoint.job;
  job.options.settings.jobs = jobs;
  ProgressReporter reporter(listener, job.progress);
  if (!job.subject.is_null()) return Reduction(folder, std::move(checkpoint), reporter).resume();
  return reduce_from_start(folder, job, Intake(job.options), reporter);
}

JobStatus status(const fs::path& folder) {
  using enum JobStatus::State;
  const Progress progress = load_checkpoint(folder, [](const std::string&) {}).job.progress;
  return {progress.stage == JobRecord::finished ? finished
          : JobFolder::is_in_use(folder)        ? running
                                                : stopped,
          progress};
}

}  // namespace cushrink
