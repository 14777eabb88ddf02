#include <algorithm>

#include "oracle/run/builds.h"
#include "oracle/run/checker.h"
#include "oracle/run/examination.h"
#include "support/flaky.h"

namespace cushrink {
namespace {

Settings changed_settings(Settings settings, const Experiment& experiment) {
  for (std::vector<std::string>* flags : {&settings.debug.flags, &settings.release.flags, &settings.common_flags}) {
    for (const std::string& flag : experiment.removed_flags) std::erase(*flags, flag);
  }
  // Added flags must come last to count.
  for (const auto& [build, added] :
       {std::pair(&settings.debug, &experiment.debug_flags), {&settings.release, &experiment.release_flags}}) {
    build->flags.insert(build->flags.end(), settings.common_flags.begin(), settings.common_flags.end());
    build->flags.insert(build->flags.end(), added->begin(), added->end());
  }
  settings.common_flags.clear();
  if (experiment.device) {
    settings.device = *experiment.device;
    settings.emulator_is_reference = settings.emulator_is_reference && settings.on_gpu();
  }
  return settings;
}

}  // namespace

ExperimentResult try_experiment(const Examination& examination, const Experiment& experiment) {
  const Settings settings = changed_settings(examination.settings, experiment);
  const Builds& builds = *examination.builds;
  Baseline baseline = builds.baseline;
  const Both<Limits> for_checker = checker_limits(examination.settings, baseline.limits);
  if (examination.settings.on_gpu() && !settings.on_gpu()) baseline.limits = for_checker;
  // Flags can make the release build as slow as the debug build.
  baseline.limits.release.seconds = std::max(baseline.limits.release.seconds, baseline.limits.debug.seconds);

  const Source& changed = experiment.source ? *experiment.source : examination.source;
  const Both<const Source*> sources{experiment.release_only ? &examination.source : &changed, &changed};
  const auto is_unchanged = [&](Side side) {
    return sources[side]->text() == examination.source.text() &&
           nvcc_flags(settings, side) == nvcc_flags(examination.settings, side);
  };
  const Both<Executable> executables = for_both(settings, [&](Side side) {
    return is_unchanged(side) ? builds.executables[side]
                              : build_executable(*sources[side], settings, side, Seconds(baseline.compile_seconds));
  });

  ExperimentResult result;
  const auto describe = [&](const Both<Run>* runs) {
    result.debug = behaviour_of(executables.debug, *sources.debug, runs ? &runs->debug : nullptr);
    result.release = behaviour_of(executables.release, *sources.release, runs ? &runs->release : nullptr);
  };
  const std::optional<Divergence> failure = compare_compilers(executables);
  if (failure || !builds.ran || executables.debug.program.empty() || executables.release.program.empty()) {
    result.divergence = failure.value_or(Divergence{});
    result.ran = !builds.ran && (!failure || failure->kind != Divergence::Kind::none);
    describe(nullptr);
    return result;
  }

  Comparison comparison(settings, executables, baseline);
  for (const Side side : both_sides) {
    const bool same_device = is_emulated(settings, side) == is_emulated(examination.settings, side);
    if (is_unchanged(side) && same_device && builds.steady[side]) comparison.reuse(side, builds.runs[side]);
  }
  auto checking = start(settings, [&] {
    if (!experiment.check) return;
    Check check = check_program(changed, settings, executables, for_checker, start_sanitizing(changed, settings));
    result.checked = check.complete;
    result.findings = std::move(check.findings);
  });
  // A program whose output never varied has no noise that a second run could reveal.
  const bool is_quiet =
      builds.steady.debug && builds.steady.release && baseline.noise.example.empty() && !executables.debug.reads_clock;
  shows_fault(examination.divergence.rate, [&] { return is_quiet ? comparison.run_both() : comparison.trial(); });
  checking.get();
  const Both<Run>& runs = comparison.example();
  const auto is_sound = [](const Run& run) { return run.trace.needs_gpu.empty() && !run.out_of_memory(); };
  // A cap that was set for another device says nothing about a hang.
  const bool cut_off = settings.device != examination.settings.device &&
                       examination.divergence.kind != Divergence::Kind::hang &&
                       (runs.debug.hangs() || runs.release.hangs());
  result.ran =
      is_sound(runs.debug) && is_sound(runs.release) && !cut_off && !(runs.debug.hangs() && runs.release.hangs());
  result.divergence = comparison.divergence();
  describe(&runs);
  return result;
}

}  // namespace cushrink
