#include "oracle/run/first_runs.h"

#include <algorithm>
#include <atomic>

#include "support/parallel.h"

namespace cushrink {
namespace {

// A build hangs if it takes this long, or so many times as long as the other one did.
constexpr Seconds longest_compile{1800};
constexpr double allowed_compile_ratio = 50;
constexpr Seconds least_patience{120};

// A run starts under a short cap, and is done again under a longer one if the other build's run allows for it.
constexpr Limits short_gpu_run{.seconds = 10};
constexpr Limits short_emulation{.seconds = 30, .instructions = 20'000'000};

// How many times as long as the other build's a build's run may take before it counts as a hang.
double allowed_ratio(Side side) { return side == Side::debug ? 50 : 10; }

bool was_cut_short(const Run& run, const Limits& longer, const Limits& tried) {
  if (run.trace.out_of_budget) return longer.instructions == 0 || longer.instructions > tried.instructions;
  return run.process.end == ProcessResult::End::time_limit && longer.seconds > tried.seconds;
}

// Caps for a run that may take `ratio` times as long as this one.
Limits limits_after(const Run& run, double ratio) {
  constexpr std::size_t mebibyte = 1 << 20;
  return {.seconds = 5 + ratio * run.process.time.count(),
          .instructions = 1'000'000 + static_cast<std::uint64_t>(ratio) * run.trace.instructions,
          .device_bytes = 256 * mebibyte + 2 * run.trace.device_bytes,
          .host_bytes = 2048 * mebibyte + 2 * std::max(run.trace.host_bytes, run.trace.device_bytes)};
}

}  // namespace

Both<Executable> build_original(const Source& source, const Settings& settings) {
  Both<std::atomic<Seconds>> allowed{longest_compile, longest_compile};
  return for_both([&](Side side) {
    Executable built = build_executable(source, settings, side, longest_compile,
                                        [&](Seconds so_far) { return so_far > allowed[side].load(); });
    allowed[other(side)] = std::max(least_patience, allowed_compile_ratio * built.compiler.time);
    return built;
  });
}

void run_original(Comparison& comparison, const Settings& settings, const IsWorthWaiting& is_worth_waiting) {
  Baseline& baseline = comparison.baseline();
  for (const Side side : both_sides) {
    baseline.limits[side] = is_emulated(settings, side) ? short_emulation : short_gpu_run;
    baseline.compile_seconds =
        std::max(baseline.compile_seconds, 30 + 5 * comparison.executables()[side].compiler.time.count());
  }
  const Both<Run> first = for_both([&](Side side) { return comparison.run(side); });

  // The emulator's time says nothing about a GPU's.
  const auto has_measure = [&](const Both<Run>& runs, Side side) {
    return !runs[other(side)].hangs() && !settings.emulator_is_reference;
  };
  const auto longer_for = [&](Side side) {
    return has_measure(first, side) ? limits_after(first[other(side)], allowed_ratio(side)) : longest_run;
  };
  const auto is_cut_short = [&](Side side) {
    return was_cut_short(first[side], longer_for(side), baseline.limits[side]);
  };
  std::atomic<bool> is_given_up = false;
  const auto run_longer = [&](Side side) {
    if (!is_cut_short(side) || is_given_up) return first[side];
    const Limits longer = longer_for(side);
    const double seconds = std::clamp(longer.seconds, baseline.limits[side].seconds, longest_run.seconds);
    return comparison.run(side, {seconds, longer.instructions}, [&] { return is_given_up.load(); });
  };
  const auto run_both_longer = [&] { return for_both(run_longer); };
  // The emulator needs the cores that the question does.
  const Task<Both<Run>> running = settings.on_gpu() ? start(run_both_longer) : Task<Both<Run>>();
  try {
    is_given_up = is_cut_short(Side::debug) && !is_worth_waiting(first, [&] { return running && running.is_done(); });
  } catch (...) {
    is_given_up = true;
    throw;
  }
  if (is_given_up) {
    comparison.add(first);
    return;
  }
  Both<Run> runs = running ? running.get() : run_both_longer();

  for (const Side side : both_sides) {
    // A build that stopped early may run to the end once it is cured.
    const Limits own = limits_after(runs[side], runs[side].hangs() ? 0 : 10);
    const Limits others = limits_after(runs[other(side)], runs[other(side)].hangs() ? 0 : 10);
    const bool stopped_early = runs[side].hangs() || !runs[side].process.succeeded() || runs[side].trace.refusal;
    const double share = side == Side::debug && stopped_early ? 5 : 1;
    baseline.limits[side] = {std::max(own.seconds, share * others.seconds),
                             std::max(own.instructions, static_cast<std::uint64_t>(share) * others.instructions),
                             std::max(own.device_bytes, others.device_bytes),
                             std::max(own.host_bytes, others.host_bytes)};
  }
  comparison.add(std::move(runs));
}

}  // namespace cushrink
