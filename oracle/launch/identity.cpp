#include "oracle/launch/identity.h"

#include <algorithm>

#include "oracle/launch/runs.h"

namespace cushrink::launch {
namespace {

using End = Outcome::End;
using View = Identity::View;

// With a GPU at hand, a launch that takes the emulator seconds is better shrunk without it first.
constexpr std::uint64_t first_budget_beside_gpu = 2'000'000;
constexpr std::uint64_t first_budget = 2'000'000'000;
constexpr std::uint64_t least_budget = 100'000;
// How many times as long as the other a build may take, and not hang.
constexpr std::uint64_t widest_ratio = 50;
constexpr double first_gpu_seconds = 60;
constexpr double least_gpu_seconds = 1;
constexpr int rate_runs = 8;

class Learner {
 public:
  Learner(LaunchWorkers& workers, KernelCode& code, const TypedLaunch& launch, const Examination& examination)
      : settings_(workers.settings()), examination_(examination), code_(code), runs_(workers, identity_, code, launch) {
    identity_.compiler = code.compiler();
    identity_.stack_limit = launch.launch.stack_limit;
  }

  Identity learn() {
    std::vector<Build> builds{release_build, {Side::debug}};
    if (settings_.on_gpu() && settings_.jobs >= cores_to_build_ahead)
      builds.insert(builds.end(), {{Side::release, true, no_fusing}, {Side::release, true, plain_ptxas}});
    const KernelCode::Building building = code_.begin(builds, true);
    if (!code_.get(debug_build).built || !code_.get(release_build).built) return identity_;
    identity_.warnings = suspect_warnings(code_.get(debug_build));
    learn_on_emulator();
    identity_.symptom = identity_.ptx_symptom;
    if (identity_.emulated) learn_findings();
    if (!identity_.emulated) trust_findings();
    if (identity_.emulated && identity_.kept && identity_.kept->kind == emulator::Finding::Kind::stack_overflow)
      identity_.recursion_ends = runs_.ends_with_largest_stack();
    if (settings_.on_gpu()) learn_on_gpu();
    // Beside a finding, only rounding can take the place of the user's wrong result.
    if (identity_.kept ? identity_.symptom.kind == Divergence::Kind::output : identity_.diverges()) learn_cures();
    if (identity_.kept && examination_.divergence.kind == Divergence::Kind::none) forget_rounding();
    return identity_;
  }

 private:
  // The sound build runs first, and tells how long the other may take.
  std::pair<Build, Build> sound_first() const {
    return examination_.divergence.failing == Side::debug ? std::pair(release_build, debug_build)
                                                          : std::pair(debug_build, release_build);
  }

  void learn_on_emulator() {
    const auto [sound_build, other_build] = sound_first();
    identity_.budget = settings_.on_gpu() ? first_budget_beside_gpu : first_budget;
    const Outcome& sound = runs_.emulated(sound_build);
    if (sound.end == End::unsupported || sound.instructions >= identity_.budget) return;
    identity_.budget = widest_ratio * sound.instructions + least_budget;
    const Outcome& other = runs_.emulated(other_build);
    if (other.end == End::unsupported) return;
    const std::uint64_t longest = std::max(sound.instructions, other.end == End::hang ? 0 : other.instructions);
    identity_.budget = 4 * longest + least_budget;
    identity_.emulated = true;
    identity_.debug_end = runs_.emulated(debug_build).end;
    identity_.ptx_symptom = runs_.compare(runs_.emulated(debug_build), runs_.emulated(release_build)).symptom;
  }

  void learn_on_gpu() {
    auto [sound_build, other_build] = sound_first();
    identity_.gpu_seconds = first_gpu_seconds;
    const bool by_emulator = settings_.emulator_is_reference;
    if (by_emulator) other_build = release_build;
    Outcome debug = by_emulator ? runs_.emulated(debug_build) : runs_.on_gpu(sound_build);
    identity_.gpu_seconds = std::max(least_gpu_seconds, widest_ratio * (by_emulator ? 0 : debug.seconds));
    Outcome release = runs_.on_gpu(other_build);
    if (other_build.side == Side::debug) std::swap(debug, release);
    identity_.symptom = runs_.compare(debug, release).symptom;
    identity_.witness = identity_.emulated && runs_.emulated(debug_build).end == debug.end &&
                        runs_.compare(debug, runs_.emulated(debug_build)).symptom == Symptom{};
    const bool flaky = examination_.divergence.rate < 1;
    if (identity_.spoils_workers() && !flaky) return;

    const int runs = flaky ? 4 * rate_runs : rate_runs;
    int shown = identity_.diverges() ? 1 : 0;
    for (int run = 1; run < runs; run++) {
      const Symptom seen = runs_.compare(runs_.gpu_reference(), runs_.on_gpu(release_build)).symptom;
      if (!identity_.diverges()) identity_.symptom = seen;
      if (identity_.diverges() && identity_.has_symptom(seen)) shown++;
    }
    if (identity_.diverges()) identity_.rate = static_cast<double>(shown) / runs;
  }

  void learn_findings() {
    identity_.sanitized = code_.sanitized().built && runs_.sanitized().end != End::unsupported;
    std::vector<std::pair<View, Finding>> seen;
    const auto add = [&](View view, const Outcome& outcome) {
      for (const Finding& finding : runs_.findings(outcome)) seen.emplace_back(view, finding);
    };
    add(View::debug, runs_.emulated(debug_build));
    if (identity_.sanitized) add(View::sanitizer, runs_.sanitized());
    if (seen.empty() && !examination_.findings.empty()) add(View::release, runs_.emulated(checked_release(true)));

    for (const auto& [view, finding] : seen) identity_.findings.push_back(finding);
    if (const std::optional<Build> build = with_release_macros(settings_))
      std::ranges::copy(runs_.findings(runs_.emulated(*build)), std::back_inserter(identity_.findings));
    for (const Finding& wanted : examination_.findings.empty() ? identity_.findings : examination_.findings) {
      const auto found = std::ranges::find_if(seen, [&](const auto& one) { return descends_from(one.second, wanted); });
      if (found == seen.end()) continue;
      identity_.kept = wanted;
      identity_.kept_in = found->first;
      return;
    }
  }

  // Only a whole program's run can tell whether they are in this launch.
  void trust_findings() {
    identity_.findings = examination_.findings;
    if (!examination_.findings.empty()) identity_.kept = examination_.findings.front();
  }

  void learn_cures() {
    if (identity_.needs_resources()) return;
    identity_.cures = {{no_fusing}};
    if (settings_.on_gpu() && !identity_.shows_in_ptx() && !identity_.kept) identity_.cures.push_back({plain_ptxas});
    for (Cure& cure : identity_.cures) cure.works = runs_.is_cured_by(cure.flags);
  }

  // The program did not show this difference, and the finding does not cause it. Keeping it would keep the data.
  void forget_rounding() {
    if (identity_.cures.empty() || !identity_.cures.front().works) return;
    identity_.symptom = identity_.ptx_symptom = {};
    identity_.cures.clear();
    identity_.rate = 1;
  }

  static inline const std::vector<std::string> no_fusing{"-fmad=false"};
  static inline const std::vector<std::string> plain_ptxas{"-Xptxas", "-O0"};
  static inline const Build debug_build{Side::debug, true};
  static inline const Build release_build{Side::release, true};

  const Settings& settings_;
  const Examination& examination_;
  KernelCode& code_;
  Identity identity_;
  Runs runs_;
};

bool is_wild_access(const Symptom& symptom) {
  static constexpr int errors[] = {700, 714, 715, 717, 718, 719};
  return symptom.kind == Divergence::Kind::fault && std::ranges::count(errors, symptom.error) > 0;
}

}  // namespace

bool Identity::has_symptom(const Symptom& seen) const {
  return seen == symptom ||
         (kept && seen.failing == symptom.failing && is_wild_access(seen) && is_wild_access(symptom));
}

std::vector<std::string> suspect_warnings(const Code& code) {
  std::vector<std::string> found;
  for (const char* number : {"#549-D", "#940-D", "#117-D"}) {
    if (code.log.find(number) != std::string::npos) found.emplace_back(number);
  }
  return found;
}

Identity learn(LaunchWorkers& workers, KernelCode& code, const TypedLaunch& launch, const Examination& examination) {
  return Learner(workers, code, launch, examination).learn();
}

}  // namespace cushrink::launch
