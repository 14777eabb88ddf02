#include "oracle/run/examination.h"

#include <fmt/ranges.h>

#include <chrono>

#include "oracle/run/checker.h"
#include "oracle/run/first_runs.h"
#include "oracle/run/look_ahead.h"
#include "oracle/run/patterns.h"
#include "oracle/run/ranking.h"
#include "oracle/run/refusal.h"
#include "oracle/run/user_names.h"
#include "support/parallel.h"
#include "support/refusal.h"
#include "support/text.h"

namespace cushrink {
namespace {

using Kind = Divergence::Kind;
using Clock = std::chrono::steady_clock;

// For experiments on a program that has no runs to go by.
constexpr double seconds_to_compile = 120;

// Enough to learn the noise and to measure a flaky fault's rate. Where the checker cannot tell, also enough to meet a
// fault that one run in four shows.
void repeat_runs(Comparison& comparison, const Settings& settings, const Task<Check>& checking) {
  const auto began = Clock::now();
  const auto wants_more = [&] {
    const std::size_t pairs = comparison.pairs().size();
    const Seconds spent = Clock::now() - began;
    const Divergence divergence = comparison.divergence();
    if (comparison.example().debug.hangs() && !divergence.exists()) return false;
    // The emulator's own results never vary, so a long run is repeated only for the noise.
    if (divergence.kind == Kind::hang && !settings.on_gpu()) return false;
    if (checking.is_done() && !checking.get().findings.empty()) return pairs < 2 && divergence.only_timings;
    if (pairs < 2 && divergence.exists()) return true;
    if (divergence.exists()) return divergence.rate < 1 && pairs < 30 && spent < Seconds(10);
    return pairs < 12 && spent < Seconds(3) && !checking.get().complete && checking.get().findings.empty();
  };
  while (wants_more()) comparison.run_both();
}

void refuse_what_cannot_run(const Both<Run>& runs, const Source& source, const Settings& settings) {
  for (const Side side : both_sides) {
    const Run& run = runs[side];
    if (!run.trace.needs_gpu.empty()) {
      throw Refusal(
          fmt::format("this program needs a GPU: {}, which the emulator cannot do. {}", why_refused(run.trace, source),
                      settings.on_gpu() ? "Leave out --reference." : "Run cushrink on a machine that has one."));
    }
    if (run.process.code == 127 && contains_any(run.process.err, {"error while loading shared libraries"}))
      throw Refusal("the program does not start. Add its libraries to LD_LIBRARY_PATH.\n" + run.process.err);
  }
}

std::string agreement(const Examination& examination, const Comparison& comparison) {
  const Run& run = comparison.example().debug;
  if (examination.cut_short) return "The builds were not compared, since the debug build did not run to its end.";
  if (run.hangs()) return fmt::format("Neither build ends: each had {}.", run.ending());
  if (const std::string& pattern = examination.settings.failure_pattern; !pattern.empty()) {
    return shows_failure(run.output, pattern) ? "Both builds print a line that matches --fails-with."
                                              : "Neither build prints a line that matches --fails-with.";
  }
  const std::size_t pairs = comparison.pairs().size();
  std::string text = fmt::format(
      "The builds agree in output{}, exit status ({}) and CUDA errors, over {} run{} of each",
      examination.settings.compared_files.empty() ? "" : " and files", run.ending(), pairs, pairs == 1 ? "" : "s");
  if (examination.settings.on_gpu()) return text + " on the GPU.";
  if (!examination.findings.empty()) return text + " on the emulator.";
  return text + " on the emulator. So the PTX agrees, and a ptxas fault can be seen only on a GPU.";
}

void add_notes(Examination& examination, const Comparison& comparison) {
  std::vector<std::string>& notes = examination.notes;
  const Both<Run>& runs = comparison.example();
  if (const std::optional<std::string> line = comparison.masked_line())
    notes.push_back(fmt::format("Text that changes from run to run was masked, as in {}.", excerpt(*line)));
  for (const Side side : both_sides) {
    if (comparison.varies(side))
      notes.push_back(fmt::format("The {} build's results change from run to run.", side_name(side)));
  }
  if (examination.divergence.rate < 1) {
    notes.push_back(fmt::format("The builds diverged in {:.0f}% of {} runs.", 100 * examination.divergence.rate,
                                comparison.pairs().size()));
  }
  if (!runs.debug.trace.pinned.empty())
    notes.push_back(fmt::format("Every run got the same values from {}.", fmt::join(runs.debug.trace.pinned, " and ")));
  if (contains_any(examination.source.text(), {"__TIME__", "__DATE__"}))
    notes.emplace_back("Every build got the same __DATE__ and __TIME__.");
  if (examination.settings.emulator_is_reference)
    notes.emplace_back("The debug build ran on the emulator, and the release build on the GPU.");
  for (const std::string& file : examination.settings.compared_files) {
    const std::string missing = fmt::format("==> {} <==\n(not written)", file);
    if (contains_any(runs.debug.output, {missing}) && contains_any(runs.release.output, {missing}))
      notes.push_back(fmt::format("Neither build wrote {}.", file));
  }
  if (examination.divergence.kind != Kind::none) return;
  if (runs.debug.trace.launches.empty() && !runs.debug.process.succeeded()) {
    const std::vector<std::string_view> lines = lines_of(runs.debug.output);
    notes.push_back(fmt::format("The program failed before its first launch{}. It may need --arg or --stdin.",
                                lines.empty() ? "" : ", saying " + excerpt(lines.back())));
  } else if (runs.debug.trace.data != runs.release.trace.data) {
    notes.emplace_back(
        "The data copied back from the device differs between the builds, but the output does not show it.");
  }
}

// Sets the examination's runs and baseline.
Check run_and_check(Examination& examination, Comparison& comparison, ProgramTestbed& testbed, const Scout& scout) {
  const Settings& settings = examination.settings;
  const auto start_check = [&] { return start([&] { return check_every_view(testbed); }); };
  // Beside a GPU the checker's caps are fixed, so it need not wait for the first runs.
  Task<Check> checking = settings.on_gpu() ? start_check() : Task<Check>();
  std::optional<Check> early;
  run_original(comparison, settings, [&](const Both<Run>& first, const std::function<bool()>& have_ended) {
    examination.runs = first;
    examination.baseline = comparison.baseline();
    early = settings.on_gpu() ? look_ahead_on_gpu(examination, checking, scout, have_ended)
                              : look_ahead_on_emulator(testbed);
    return !early;
  });
  refuse_what_cannot_run(comparison.pairs().front(), examination.source, settings);
  examination.cut_short = early.has_value();
  if (early) return std::move(*early);
  if (!settings.on_gpu()) {
    testbed.set_baseline(comparison.baseline());
    checking = start_check();
  }
  repeat_runs(comparison, settings, checking);
  examination.runs = comparison.example();
  examination.baseline = comparison.baseline();
  return checking.get();
}

void examine_runs(Examination& examination, ProgramTestbed& testbed, const Scout& scout) {
  Comparison comparison(examination.settings, examination.executables, {});
  Check check = run_and_check(examination, comparison, testbed, scout);
  examination.findings = std::move(check.findings);
  examination.checked = check.complete;
  examination.sanitized = check.sanitized;
  examination.ending = check.ending;
  examination.refused = check.refused;
  for (const Side side : both_sides) examination.baseline.steady[side] = !comparison.varies(side);

  Divergence& divergence = examination.divergence;
  if (!examination.cut_short) divergence = comparison.divergence();
  rank_findings(examination, {});
  if (!divergence.exists()) {
    divergence.summary = agreement(examination, comparison);
    divergence.both_fail |= shows_failure(examination.runs->debug.output, examination.settings.failure_pattern);
  }
  examination.baseline.noise.guesses_timings = !divergence.only_timings;
  if (!examination.cut_short) add_notes(examination, comparison);
  examination.notes.insert(examination.notes.end(), check.gaps.begin(), check.gaps.end());
  // They quote the program's output.
  const std::string name = file_name_for(examination.source);
  divergence.summary = with_user_names(divergence.summary, name, examination.source);
  for (std::string& note : examination.notes) note = with_user_names(note, name, examination.source);
  if (examination.runs->debug.hangs() && examination.runs->release.hangs() && !examination.cut_short &&
      examination.findings.empty()) {
    throw UsageError(divergence.summary + (examination.settings.on_gpu()
                                               ? " Give the program a smaller input."
                                               : " Give the program a smaller input, or use a GPU."));
  }
}

// Flags under which not even an empty program builds say nothing about this one.
void refuse_wrong_flags(const Examination& examination, Side side) {
  if (compiler_crashed(examination.executables[side].compiler) || file_name_for(examination.source) != "program.cu")
    return;
  const Source empty("int main() {}\n");
  const Executable built = build_executable(empty, examination.settings, side, Seconds(seconds_to_compile));
  if (built.compiled()) return;
  throw UsageError(
      fmt::format("nvcc rejects the {} build's flags. It says:\n{}", side_name(side), compiler_message(built, empty)));
}

}  // namespace

Examination examine(const Source& source, const Settings& settings, const Scout& scout) {
  without_ignored_lines("", settings.ignored_patterns);  // A wrong pattern is refused before the builds.
  if (settings.standard_input && !settings.piped_input && !fs::exists(*settings.standard_input))
    throw UsageError(fmt::format("cannot read {}, which --stdin names", settings.standard_input->string()));

  Examination examination{.settings = settings, .source = source, .baseline = {.compile_seconds = seconds_to_compile}};
  ProgramTestbed testbed(source, {}, settings, examination.baseline);
  const auto by_clang = start([&] { testbed.built(checked_way(View::clang)); });
  const Both<Executable>& executables = examination.executables = build_original(source, settings);
  testbed.adopt(executables);
  if (const std::optional<Divergence> failure = compare_compilers(executables)) {
    if (!failure->exists())
      throw NeitherBuildCompiles("neither build compiles. nvcc says:\n" +
                                 compiler_message(executables.release, source));
    if (failure->failing) refuse_wrong_flags(examination, *failure->failing);
    examination.divergence = *failure;
  } else if (executables.debug.program.empty() || executables.release.program.empty()) {
    examination.divergence.summary = "Both builds compile. Nothing was run, because they make no executable.";
  } else {
    examine_runs(examination, testbed, scout);
  }
  const std::optional<Both<Run>>& runs = examination.runs;
  examination.debug = behaviour_of(executables.debug, source, runs ? &runs->debug : nullptr);
  examination.release = behaviour_of(executables.release, source, runs ? &runs->release : nullptr);
  return examination;
}

std::unique_ptr<ProgramTestbed> testbed_of(const Examination& examination) {
  auto testbed =
      std::make_unique<ProgramTestbed>(examination.source, std::nullopt, examination.settings, examination.baseline);
  testbed->adopt(examination.executables);
  if (examination.runs) testbed->adopt(*examination.runs);
  return testbed;
}

}  // namespace cushrink
