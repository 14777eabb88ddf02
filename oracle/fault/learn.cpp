#include "oracle/fault/learn.h"

#include <algorithm>

#include "oracle/fault/changes.h"
#include "oracle/run/program_testbed.h"
#include "support/order.h"

namespace cushrink {
namespace {

using FindingKind = emulator::Finding::Kind;

constexpr int rate_runs = 8;
// Each costs a search for its repair.
constexpr std::size_t most_races = 3;

class Learner {
 public:
  Learner(Testbed& testbed, const Check& check, const Lead& lead)
      : testbed_(testbed),
        settings_(testbed.settings()),
        lead_(lead),
        fault_{.findings = check.findings,
               .ending = check.ending,
               .refused = check.refused,
               .checked = check.complete,
               .sanitized = check.sanitized} {}

  Learnt learn() {
    const Testbed::Built debug = testbed_.built({.assembled = true});
    if (!debug.succeeded) return {};
    fault_.warnings = debug.warnings;
    const std::vector<Finding> suspects = ranked_findings();
    add_tolerated_findings();
    if (std::optional<Learnt> race = best_race(suspects)) return std::move(*race);

    learn_symptom();
    // A store of what is already there explains no difference.
    const bool has_suspect =
        !suspects.empty() && (lead_.insists || !suspects.front().is_harmless() || !fault_.exists());
    if (has_suspect && !has_rival(suspects.front())) return with_finding(suspects.front());
    if (!fault_.exists()) return {};
    if (fault_.cure == Cure::none) learn_cure(cures_in_order());
    if (fault_.is_unexplained()) learn_witness();
    return {fault_};
  }

 private:
  std::vector<Finding> ranked_findings() const {
    const auto rank = [&](const Finding& finding) {
      const auto place = [&](auto matches) {
        return std::ranges::find_if(lead_.findings, [&](const Finding& led) { return matches(finding, led); }) -
               lead_.findings.begin();
      };
      return std::tuple(finding.is_harmless() && !lead_.insists, place(is_same_finding), place(descends_from));
    };
    std::vector<Finding> findings = fault_.findings;
    if (lead_.insists) std::erase_if(findings, [&](const Finding& finding) { return std::get<2>(rank(finding)) != 0; });
    sort_by(findings, rank);
    // Only a whole program's run can tell whether this launch has what compute-sanitizer found.
    if (findings.empty() && !fault_.checked && !lead_.findings.empty() &&
        lead_.findings.front().view == View::compute_sanitizer) {
      return {lead_.findings.front()};
    }
    return findings;
  }

  // What the guards will meet in the original, though it explains nothing.
  void add_tolerated_findings() {
    if (!fault_.checked) merge_findings(fault_.findings, lead_.findings);
    if (fault_.sanitized && !testbed_.is_whole_program())
      merge_findings(fault_.findings, findings_in(View::clang, testbed_.check(fault_.way(View::clang)).findings));
    Way way = fault_.way(View::debug);
    way.flags = changes::release_macros(settings_);
    if (fault_.checked && !way.flags.empty()) merge_findings(fault_.findings, testbed_.check(way).findings);
  }

  // Makes this the contrast if its runs differ.
  bool take_contrast(Fault& fault, Contrast contrast, const std::optional<Source>& twin) const {
    Fault changed = fault;
    changed.contrast = contrast;
    Both<Way> ways = changed.ways(testbed_);
    if (contrast != Contrast::builds_on_emulator) ways.debug.source = twin;
    changed.symptom = testbed_.compare(ways.debug, ways.release).value_or(Divergence{});
    if (!changed.symptom.exists() || changed.symptom.kind == Divergence::Kind::launch) return false;
    if (contrast == Contrast::builds_on_emulator) {
      const std::vector<CureTrial> trials = try_cures(rounding, changed.builds(testbed_));
      if (std::ranges::any_of(trials, [](auto& trial) { return trial.result != CureResult::does_not_cure; }))
        return false;
      if (twin) ways.debug.source = ways.release.source = twin;
      const std::optional<Divergence> left = twin ? testbed_.compare(ways.debug, ways.release) : Divergence{};
      if (!left || left->exists()) return false;
    }
    fault = std::move(changed);
    return true;
  }

  Learnt with_race(const Finding& race) const {
    Learnt learnt{fault_};
    Fault& fault = learnt.fault;
    fault.finding = race;
    std::optional<Source> twin;
    if (std::optional<Twin> found = find_twin(testbed_, fault)) {
      twin = repaired(testbed_.source(), found->repair);
      fault.repair = found->repair.summary;
      fault.carries_repair = true;
      fault.twin_findings = std::move(found->findings);
      learnt.repair = std::move(found->repair);
    }
    if (fault.ending == RunEnd::unknown) return learnt;
    const std::vector<Contrast> contrasts =
        twin ? std::vector{Contrast::twin, Contrast::twin_reversed, Contrast::builds_on_emulator, Contrast::twin_apart}
             : std::vector{Contrast::builds_on_emulator, Contrast::orders};
    for (const Contrast contrast : contrasts) {
      if (take_contrast(fault, contrast, twin)) break;
    }
    return learnt;
  }

  // A race comes before any other finding that its repair removes too, and before any that changes no result.
  std::optional<Learnt> best_race(const std::vector<Finding>& suspects) const {
    const auto is_real_race = [&](const Finding& finding) {
      return is_race(finding.kind) && (lead_.insists || !finding.is_harmless()) && finding.view == View::debug;
    };
    const auto merit = [](const Fault& fault) { return 2 * (fault.contrast != Contrast::none) + fault.carries_repair; };
    std::optional<Learnt> best;
    std::size_t tried = 0;
    for (const Finding& race : suspects) {
      if (!is_real_race(race)) continue;
      const bool is_removed = best && best->repair && std::ranges::none_of(best->fault.twin_findings, [&](auto& left) {
                                return is_same_finding(left, race);
                              });
      if (is_removed) continue;
      Learnt learnt = with_race(race);
      if (!best || merit(learnt.fault) > merit(best->fault)) best = std::move(learnt);
      if (merit(best->fault) == 3 || ++tried == most_races || lead_.insists) break;
    }
    if (!best || is_real_race(suspects.front())) return best;
    if (!best->repair) return {};
    const bool is_left = new_finding({suspects.front()}, best->fault.twin_findings) == nullptr;
    const bool has_effect = best->fault.contrast != Contrast::none;
    return !is_left || (has_effect && suspects.front().kind != FindingKind::barrier_divergence) ? best : std::nullopt;
  }

  Divergence measure_on_gpu() const {
    const auto trial = [&] {
      return testbed_.compare(plain_way(settings_, Side::debug), plain_way(settings_, Side::release))
          .value_or(Divergence{});
    };
    const bool flaky = lead_.divergence.rate < 1;
    Fault seen{.symptom = trial()};
    if (seen.spoils_gpu() && !flaky) return seen.symptom;
    const int runs = flaky ? 4 * rate_runs : rate_runs;
    int shown = seen.symptom.exists() ? 1 : 0;
    for (int run = 1; run < runs; run++) {
      const Divergence next = trial();
      if (!seen.symptom.exists()) seen.symptom = next;
      shown += next.exists() && seen.has_symptom(next);
    }
    if (shown > 0) seen.symptom.rate = static_cast<double>(shown) / runs;
    return seen.symptom;
  }

  std::optional<Divergence> on_emulator() const {
    if (fault_.ending == RunEnd::unknown) return {};
    return testbed_.compare({.side = Side::debug, .assembled = true, .checked = true},
                            {.side = Side::release, .assembled = true, .checked = true});
  }

  void learn_symptom() {
    if (testbed_.is_whole_program()) {
      fault_.symptom = lead_.divergence;
    } else {
      fault_.symptom = settings_.on_gpu() ? measure_on_gpu() : on_emulator().value_or(Divergence{});
    }
    if (!fault_.symptom.exists()) return;
    fault_.contrast = Contrast::builds_on_emulator;
    if (!settings_.on_gpu()) return;
    const std::optional<Divergence> emulated = on_emulator();
    fault_.gpu_shows_it = emulated && fault_.has_symptom(*emulated) && fault_.symptom.rate == 1;
    if (fault_.gpu_shows_it) return;
    fault_.contrast = Contrast::builds_on_gpu;
    fault_.ptx_agrees = emulated && !emulated->exists();
  }

  void learn_cure(std::span<const Cure> cures) {
    fault_.trials = try_cures(cures, fault_.builds(testbed_));
    if (!fault_.trials.empty() && fault_.trials.back().result == CureResult::cures)
      fault_.cure = fault_.trials.back().cure;
  }

  // Rounding that accounts for the whole difference leaves nothing to the finding. Faulty inline PTX can look like an
  // uninitialised value, and a false __restrict__ like a race. A cure that comes by chance proves nothing, though.
  bool has_rival(const Finding& finding) {
    if (lead_.insists || !fault_.symptom.is_of_values() || fault_.symptom.rate < 1) return false;
    std::vector<Cure> rivals;
    if (!is_race(finding.kind)) rivals.assign(rounding.begin(), rounding.end());
    if (finding.kind == FindingKind::uninitialised_read) rivals.push_back(Cure::declared_asm);
    if (finding.view == View::release) rivals.push_back(Cure::no_restrict);
    const bool ptx_agrees = std::exchange(fault_.ptx_agrees, false);
    learn_cure(rivals);
    fault_.ptx_agrees = ptx_agrees && fault_.cure != Cure::no_restrict;
    return fault_.cure != Cure::none;
  }

  Learnt with_finding(const Finding& finding) {
    fault_.finding = finding;
    if (finding.view == View::compute_sanitizer)
      return fault_.is_between_builds() || testbed_.is_whole_program() ? Learnt{fault_} : Learnt{};
    // For a finding the emulator is the judge.
    fault_.gpu_shows_it = fault_.ptx_agrees = false;
    fault_.contrast = Contrast::none;
    fault_.symptom = {};
    if (fault_.ending != RunEnd::unknown) take_contrast(fault_, Contrast::builds_on_emulator, {});
    if (finding.kind == FindingKind::stack_overflow) {
      Way way = fault_.way(View::debug);
      way.roomy = way.patient = true;
      fault_.recursion_ends = testbed_.check(way).end == RunEnd::finished;
    }
    std::optional<Twin> twin = find_twin(testbed_, fault_);
    if (!twin) return {fault_};
    fault_.repair = twin->repair.summary;
    return {fault_, std::move(twin->repair)};
  }

  void learn_witness() {
    const bool on_gpu = fault_.contrast == Contrast::builds_on_gpu;
    if (!(on_gpu ? fault_.checked : fault_.sanitized) || fault_.symptom.rate < 1) return;
    const Both<Way> ways = fault_.ways(testbed_);
    for (const Side side : {fault_.symptom.sound_side(), other(fault_.symptom.sound_side())}) {
      const std::optional<Divergence> seen =
          testbed_.compare(fault_.way(on_gpu ? View::debug : View::clang), ways[side]);
      if (!seen || seen->exists() || seen->both_fail) continue;
      fault_.witnessed = side;
      return;
    }
  }

  static constexpr std::array rounding{Cure::no_contraction, Cure::no_fast_math};

  Testbed& testbed_;
  const Settings& settings_;
  const Lead& lead_;
  Fault fault_;
};

}  // namespace

Learnt learn(Testbed& testbed, const Check& check, const Lead& lead) { return Learner(testbed, check, lead).learn(); }

}  // namespace cushrink
