#include "oracle/run/examination.h"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/run/builds.h"
#include "oracle/run/checker.h"
#include "oracle/run/compute_sanitizer.h"
#include "oracle/run/first_runs.h"
#include "oracle/run/ignore.h"
#include "oracle/run/ranking.h"
#include "support/errors.h"
#include "support/text.h"

namespace cushrink {
namespace {

using Kind = Divergence::Kind;
using Clock = std::chrono::steady_clock;

// On top of what a plain run may take. racecheck can need a hundred times as long, and is not waited for.
constexpr double sanitizer_seconds = 8;
// For experiments on a program that has no runs to go by.
constexpr double seconds_to_compile = 120;

// Enough to learn the noise, to meet a fault that one run in four shows, and to measure a flaky one's rate.
void repeat_runs(Comparison& comparison, const Settings& settings, std::optional<Kind> expected) {
  const auto began = Clock::now();
  const auto wants_more = [&] {
    const std::size_t pairs = comparison.pairs().size();
    const Seconds spent = Clock::now() - began;
    const Divergence divergence = comparison.divergence();
    if (expected && pairs >= 2 && (expected == Kind::none || divergence.kind != Kind::none)) return false;
    if (divergence.kind == Kind::none)
      return pairs < 12 && spent < Seconds(settings.on_gpu() ? 5 : 1) && !comparison.example().debug.hangs();
    if (divergence.rate < 1) return pairs < 30 && spent < Seconds(10);
    // The emulator's own results never vary, so a long run is repeated only for the noise.
    if (divergence.kind == Kind::hang && !settings.on_gpu()) return false;
    return pairs < 2 || (pairs < (settings.on_gpu() ? 3 : 6) && spent < Seconds(settings.on_gpu() ? 5 : 0.5));
  };
  while (wants_more()) comparison.run_both();
}

void refuse_what_cannot_run(const Both<Run>& runs, const Settings& settings) {
  for (const Side side : both_sides) {
    const Run& run = runs[side];
    if (!run.trace.needs_gpu.empty()) {
      throw EnvironmentError(
          fmt::format("this program needs a GPU: {}, which the emulator cannot do. {}", run.trace.needs_gpu,
                      settings.on_gpu() ? "Leave out --reference." : "Run cushrink on a machine that has one."));
    }
    if (run.process.code == 127 && contains_any(run.process.err, {"error while loading shared libraries"}))
      throw EnvironmentError("the program does not start. Add its libraries to LD_LIBRARY_PATH.\n" + run.process.err);
  }
}

std::string agreement(const Examination& examination, const Comparison& comparison, const Check& check) {
  const Run& run = comparison.example().debug;
  if (run.hangs()) return fmt::format("Neither build ends: each had {}.", run.ending());
  const std::size_t pairs = comparison.pairs().size();
  std::string text = fmt::format(
      "The builds agree in output{}, exit status ({}) and CUDA errors, over {} run{} of each",
      examination.settings.compared_files.empty() ? "" : " and files", run.ending(), pairs, pairs == 1 ? "" : "s");
  if (examination.settings.on_gpu()) return text + " on the GPU.";
  if (!check.findings.empty()) return text + " on the emulator.";
  return text + " on the emulator. So the PTX agrees, and a ptxas fault can be seen only on a GPU.";
}

void add_notes(Examination& examination, const Comparison& comparison) {
  std::vector<std::string>& notes = examination.notes;
  const Both<Run>& runs = comparison.example();
  if (const std::string& line = comparison.baseline().noise.example; !line.empty())
    notes.push_back(fmt::format("Text that changes from run to run was masked, as in {}.", excerpt(line)));
  for (const Side side : both_sides) {
    if (comparison.varies(side))
      notes.push_back(fmt::format("The {} build's results change from run to run.", side_name(side)));
  }
  if (examination.divergence.rate < 1) {
    notes.push_back(fmt::format("The builds diverged in {:.0f}% of {} runs.", 100 * examination.divergence.rate,
                                comparison.pairs().size()));
  }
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

// On a GPU the checker's caps are fixed, so it need not wait for the first runs.
Check run_and_check(Comparison& comparison, const Examination& examination, const SanitizedPtx& sanitized,
                    Extras extras) {
  const Settings& settings = examination.settings;
  const Both<Executable>& executables = comparison.executables();
  const auto start_check = [&](const Both<Limits>& plain) {
    return start(settings, [&, limits = checker_limits(settings, plain)] {
      return check_program(examination.source, settings, executables, limits, sanitized);
    });
  };
  std::future<Check> checked;
  if (settings.on_gpu()) checked = start_check({});
  run_original(comparison, settings);
  refuse_what_cannot_run(comparison.pairs().front(), settings);
  if (!settings.on_gpu()) checked = start_check(comparison.baseline().limits);
  repeat_runs(comparison, settings, extras.expected);
  return checked.get();
}

void examine_runs(Examination& examination, const Both<Executable>& executables, const SanitizedPtx& sanitized,
                  Extras extras) {
  const Settings& settings = examination.settings;
  const auto sanitize = [&](Limits limits) {
    limits.seconds += sanitizer_seconds;
    return run_compute_sanitizer(examination.source, settings, executables.debug, limits);
  };
  std::future<std::optional<std::vector<Finding>>> sanitizing;
  if (extras.expected && extras.expected != Kind::hang) sanitizing = start(settings, [&] { return sanitize({}); });
  Comparison comparison(settings, executables, {});
  Check check = run_and_check(comparison, examination, sanitized, extras);
  examination.builds = std::make_shared<Builds>(Builds{executables, comparison.baseline(), comparison.example()});
  Builds& builds = *examination.builds;
  examination.divergence = comparison.divergence();
  if (examination.divergence.kind == Kind::none)
    examination.divergence.summary = agreement(examination, comparison, check);
  add_notes(examination, comparison);

  const Side sound = sound_side(examination.divergence);
  builds.emulator_agrees = check.complete && comparison.agree(builds.runs[sound], *check.runs[sound]);
  for (const Side side : both_sides) builds.steady[side] = !comparison.varies(side);
  builds.sanitized = check.sanitized;
  examination.checked = check.complete;
  examination.notes.insert(examination.notes.end(), check.gaps.begin(), check.gaps.end());
  const bool is_blind = !check.complete && check.findings.empty();
  if (sanitizing.valid()) {
    examination.sanitizer_findings = sanitizing.get();
  } else if (is_blind && !builds.runs.debug.hangs()) {
    examination.sanitizer_findings = sanitize(builds.baseline.limits.debug);
  }
  if (const auto& findings = examination.sanitizer_findings; findings && is_blind) {
    examination.notes.emplace_back(
        "compute-sanitizer checked the debug build. It does not see races in global memory, uninitialised variables "
        "or overflow.");
    check.merge({*findings, std::vector<std::uint64_t>(findings->size(), UINT64_MAX)});
  }
  rank_findings(examination, std::move(check));
  if (builds.runs.debug.hangs() && builds.runs.release.hangs() && examination.findings.empty()) {
    throw UsageError(examination.divergence.summary + (settings.on_gpu()
                                                           ? " Give the program a smaller input."
                                                           : " Give the program a smaller input, or use a GPU."));
  }
}

}  // namespace

std::string_view name(Divergence::Kind kind) {
  static constexpr std::string_view names[] = {"none", "output", "exit", "fault", "hang", "launch", "compiler-crash"};
  return names[static_cast<int>(kind)];
}

Examination examine(const Source& source, const Settings& settings, Extras extras) {
  without_ignored_lines("", settings.ignored_patterns);  // A wrong pattern is refused before the builds.
  if (settings.standard_input && !fs::exists(*settings.standard_input))
    throw UsageError(fmt::format("cannot read {}, which --stdin names", settings.standard_input->string()));
  Examination examination{settings, source};
  const SanitizedPtx sanitized = start_sanitizing(source, settings);
  const Both<Executable> executables = build_original(source, settings);
  auto listings = start(settings, [&] {
    return for_both(settings,
                    [&](Side side) { return extras.sass ? disassemble(executables[side], settings, side) : ""; });
  });

  if (const std::optional<Divergence> failure = compare_compilers(executables)) {
    if (failure->kind == Kind::none)
      throw UsageError("neither build compiles. nvcc says:\n" + compiler_message(executables.release, source));
    examination.divergence = *failure;
  } else if (executables.debug.program.empty() || executables.release.program.empty()) {
    examination.divergence.summary = "Both builds compile. Nothing was run, because they make no executable.";
  } else {
    examine_runs(examination, executables, sanitized, extras);
  }
  if (!examination.builds)
    examination.builds = std::make_shared<Builds>(
        Builds{.executables = executables, .baseline = {.compile_seconds = seconds_to_compile}, .ran = false});

  const Both<std::string> sass = listings.get();
  for (const Side side : both_sides) {
    Behaviour& behaviour = side == Side::debug ? examination.debug : examination.release;
    behaviour =
        behaviour_of(executables[side], source, examination.builds->ran ? &examination.builds->runs[side] : nullptr);
    behaviour.sass = sass[side];
  }
  return examination;
}

}  // namespace cushrink
