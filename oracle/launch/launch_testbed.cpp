#include "oracle/launch/launch_testbed.h"

#include "oracle/run/checker.h"
#include "oracle/run/program_testbed.h"
#include "support/parallel.h"
#include "support/stored.h"

namespace cushrink::launch {
namespace {

using End = Outcome::End;

// Clang's unoptimised code with its checks runs many more instructions than nvcc's debug build.
constexpr std::uint64_t clang_cost = 10;
constexpr std::uint64_t patience = 50;
constexpr std::uint64_t least_budget = 100'000;
constexpr double least_gpu_seconds = 1;
// How many times as long as the other a build may take, and not hang.
constexpr std::uint64_t widest_ratio = 50;

RunEnd end_of(End end) {
  static constexpr RunEnd ends[] = {RunEnd::finished, RunEnd::launch_failed, RunEnd::fault, RunEnd::hang,
                                    RunEnd::unknown};
  return ends[static_cast<int>(end)];
}

}  // namespace

LaunchTestbed::LaunchTestbed(std::shared_ptr<KernelCode> code, TypedLaunch launch, LaunchLimits limits)
    : code_(std::move(code)), launch_(std::move(launch)), limits_(limits) {}

void LaunchTestbed::calibrate(Side sound, bool on_gpu_too) {
  const auto way_of = [](Side side) { return Way{.side = side, .assembled = true, .checked = true}; };
  std::vector<Way> wanted{way_of(sound), way_of(other(sound)), checked_way(View::clang)};
  if (on_gpu_too) wanted.push_back(plain_way(settings(), Side::release));
  const auto building = start_each(wanted, [this](const Way& way) { code_->get(way); });
  const auto emulate = [&](Side side) {
    Way way = way_of(side);
    way.unlimited = run(way)->end == End::launch_failed;
    return run(way);
  };
  if (const auto first = emulate(sound); first->end != End::unsupported) {
    limits_.fits = true;
    limits_.budget = widest_ratio * first->instructions + least_budget;
    const auto second = emulate(other(sound));
    limits_.budget =
        4 * std::max(first->instructions, second->end == End::hang ? 0 : second->instructions) + least_budget;
  }
  if (!on_gpu_too) return;
  const Way way = plain_way(settings(), sound);
  limits_.gpu_seconds = std::max(least_gpu_seconds, way.on_gpu ? widest_ratio * run(way)->seconds : 0);
}

Testbed::Built LaunchTestbed::built(const Way& way) {
  const Code& code = code_->get(way);
  return {code.built, code.log, code.ptx, alarming_warnings(code.log), code.crashed};
}

Outcome LaunchTestbed::run_anew(const Way& way) {
  const Code& code = code_->get(way);
  if (!code.built) return {.end = End::unsupported, .detail = "it does not build"};
  std::optional<TypedLaunch> roomy;
  if (way.roomy) roomy.emplace(launch_).launch.stack_limit = (way.on_gpu ? 32 : 512) << 10;
  const TypedLaunch& made = roomy ? *roomy : launch_;
  if (way.on_gpu) return code_->workers().run_on_gpu(code, made.launch, Seconds(limits_.gpu_seconds));
  const std::uint64_t budget =
      limits_.budget * (way.by_clang && limits_.fits ? clang_cost : 1) * (way.patient ? patience : 1);
  Outcome outcome =
      code_->workers().emulate(code, made, budget, way.checked, {.reversed = way.reversed, .apart = way.apart});
  if (outcome.instructions >= budget && !limits_.fits) {
    outcome.end = End::unsupported;
    outcome.detail = "it is too long for the emulator";
  }
  return outcome;
}

std::shared_ptr<const Outcome> LaunchTestbed::run(const Way& way) {
  const auto make = [&] { return std::make_shared<const Outcome>(run_anew(way)); };
  return way.on_gpu ? make() : emulated_.get(way.run_key() + (way.assembled ? " assembled" : ""), make);
}

Testbed::Checked LaunchTestbed::check(const Way& way) {
  const auto outcome = run(way);
  return {end_of(outcome->end), locate(outcome->findings, way.source.value_or(source()), candidate_file_name),
          outcome->detail};
}

std::optional<Divergence> LaunchTestbed::compare(const Way& reference, const Way& other) {
  // The reference goes first: what the emulator stops never spins on the GPU.
  const auto first = run(reference);
  if (first->end == End::unsupported) return {};
  const auto second = run(other);
  // An approximation has no one right result for a witness to confirm.
  if ((reference.on_gpu != other.on_gpu || reference.by_clang) && (first->inexact || second->inexact)) return {};
  return launch::compare(*first, *second, launch_, settings().tolerance);
}

CUSHRINK_STORED(LaunchLimits, budget, fits, gpu_seconds)

}  // namespace cushrink::launch
