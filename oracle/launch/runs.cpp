#include "oracle/launch/runs.h"

#include <fmt/core.h>

#include "support/flaky.h"

namespace cushrink::launch {
namespace {

// Clang's unoptimised code with its checks runs many more instructions than nvcc's debug build.
constexpr std::uint64_t sanitizer_ratio = 10;
constexpr std::uint64_t patience = 50;
constexpr std::size_t largest_stack = 512 << 10;

Outcome not_built() { return {.end = Outcome::End::unsupported, .detail = "it does not build"}; }

}  // namespace

std::optional<Build> with_release_macros(const Settings& settings) {
  const Macros debug = macros_of(settings, Side::debug);
  const Macros release = macros_of(settings, Side::release);
  Build build{Side::debug};
  for (const auto& [name, value] : debug) {
    if (!release.contains(name)) build.flags.push_back("-U" + name);
  }
  for (const auto& [name, value] : release) {
    if (!debug.contains(name) || debug.at(name) != value) build.flags.push_back(fmt::format("-D{}={}", name, value));
  }
  return build.flags.empty() ? std::nullopt : std::optional(build);
}

Build Runs::usual(Side side) const {
  const bool needs_resources = identity_.needs_resources();
  if (side == Side::debug) return {side, needs_resources};
  if (identity_.kept_in == Identity::View::release) return checked_release(needs_resources);
  // Where the GPU needs a cubin anyway, one compilation serves both.
  return {side, needs_resources || !identity_.shows_in_ptx()};
}

Outcome Runs::emulate(const Code& code, std::uint64_t budget, bool check) {
  return code.built ? workers_.emulate(code, launch_, budget, check) : not_built();
}

const Outcome& Runs::emulated(const Build& build) {
  if (!emulated_.contains(build)) {
    const bool check = build.side == Side::debug || build == checked_release(build.assembled);
    emulated_[build] = emulate(code_.get(build), identity_.budget, check);
  }
  return emulated_[build];
}

Outcome Runs::emulated_patiently(const Build& build) {
  return emulate(code_.get(build), patience * identity_.budget, false);
}

bool Runs::ends_with_largest_stack() {
  TypedLaunch roomy = launch_;
  roomy.launch.stack_limit = largest_stack;
  return workers_.emulate(code_.get(usual(Side::debug)), roomy, patience * identity_.budget, false).end ==
         Outcome::End::finished;
}

const Outcome& Runs::sanitized() {
  if (!sanitized_) sanitized_ = emulate(code_.sanitized(), sanitizer_ratio * identity_.budget, true);
  return *sanitized_;
}

Outcome Runs::on_gpu(const Build& build) {
  const Code& code = code_.get(build);
  return code.built
             ? workers_.run_on_gpu(code, launch_.launch, Seconds(identity_.gpu_seconds), identity_.reads_leftovers())
             : not_built();
}

Outcome Runs::gpu_reference() {
  const bool by_emulator = workers_.settings().emulator_is_reference || (identity_.witness && !identity_.kept);
  return by_emulator ? emulated(usual(Side::debug)) : on_gpu({Side::debug, true});
}

Comparison Runs::compare(const Outcome& debug, const Outcome& release) const {
  return launch::compare(debug, release, launch_, workers_.settings().tolerance);
}

Comparison Runs::compare_on_emulator() { return compare(emulated(usual(Side::debug)), emulated(usual(Side::release))); }

Comparison Runs::compare_on_gpu() {
  const Outcome debug = workers_.settings().emulator_is_reference ? gpu_reference() : on_gpu({Side::debug, true});
  return compare(debug, on_gpu({Side::release, true}));
}

bool Runs::is_cured_by(const std::vector<std::string>& flags) {
  if (!workers_.settings().on_gpu() || (identity_.kept && identity_.shows_in_ptx())) {
    return compare(emulated(usual(Side::debug)), emulated({Side::release, false, flags})).symptom == Symptom{};
  }
  return !shows_fault(identity_.rate, [&] {
    return compare(gpu_reference(), on_gpu({Side::release, true, flags})).symptom != Symptom{};
  });
}

std::vector<Finding> Runs::findings(const Outcome& outcome) const {
  return locate(outcome.findings, code_.source(), candidate_file_name);
}

}  // namespace cushrink::launch
