#include "oracle/fault/guards.h"

#include <fmt/format.h>

#include <cstdlib>

#include "oracle/fault/changes.h"
#include "oracle/fault/repairs.h"
#include "oracle/run/checker.h"
#include "oracle/run/compute_sanitizer.h"
#include "oracle/run/program_testbed.h"
#include "support/flaky.h"
#include "support/parallel.h"

namespace cushrink {
namespace {

using enum Verdict::Kind;
using Objection = std::optional<Verdict>;

Objection unless(bool holds, std::string reason) {
  return holds ? Objection() : Verdict{other_fault, std::move(reason)};
}

Objection unless_built(Testbed& testbed, const Way& way) {
  const Testbed::Built built = testbed.built(way);
  return built.succeeded ? Objection() : Verdict{built.crashed ? inconclusive : not_built, built.log};
}

Objection unless_agreed(Testbed& testbed, const Way& reference, const Way& other, const char* reason) {
  const std::optional<Divergence> seen = testbed.compare(reference, other);
  return seen ? unless(!seen->exists(), reason) : Verdict{inconclusive, reason};
}

Objection unless_known(const std::vector<Finding>& found, const std::vector<Finding>& known, const char* who) {
  const Finding* added = new_finding(found, known);
  return added ? unless(false, fmt::format("{} has a new {}", who, describe(*added))) : Objection();
}

Objection drift(const Fault& fault, View view, std::vector<Finding> found) {
  const bool is_kept = !fault.is_seen_in(view) || std::ranges::any_of(found, [&](const Finding& finding) {
    return is_same_finding(finding, *fault.finding);
  });
  // A race brings other races, and reads of what is not yet written. The twin shows that it is their cause.
  std::erase_if(found, [&](const Finding& finding) {
    return fault.carries_repair &&
           (is_race(finding.kind) || finding.kind == emulator::Finding::Kind::uninitialised_read);
  });
  if (Objection objection = unless_known(found, fault.findings, "it")) return objection;
  return is_kept ? Objection() : Verdict{no_fault, "it lost the " + describe(*fault.finding)};
}

Way of_twin(Way way, const Testbed& testbed) {
  way.source = testbed.twin();
  return way;
}

Objection debug_build_fails(const Fault& fault, Testbed& testbed) {
  if (fault.carries_repair && !testbed.twin()) return Verdict{not_built, "its repair is gone"};
  const Way way = fault.way(View::debug);
  if (Objection objection = unless_built(testbed, way)) return objection;
  for (const std::string& warning : testbed.built(way).warnings) {
    if (!fault.ignores_warnings && !fault.warnings.contains(warning))
      return unless(false, "it has a new warning about " + warning);
  }
  return {};
}

Objection checker_objects(const Fault& fault, Testbed& testbed) {
  const Testbed::Checked checked = testbed.check(fault.way(View::debug));
  if (Objection objection = drift(fault, View::debug, checked.findings)) return objection;
  if (checked.end == RunEnd::finished || checked.end == fault.ending) return {};
  if (checked.end == RunEnd::unknown) return Verdict{inconclusive, "it cannot be checked: " + checked.gap};
  return unless(false, "its debug build ends in another way");
}

Objection twin_has_fault(const Fault& fault, Testbed& testbed) {
  const Way way = of_twin(fault.way(View::debug), testbed);
  if (Objection objection = unless_built(testbed, way)) return objection;
  const Testbed::Checked checked = testbed.check(way);
  const auto is_kept = [&](const Finding& finding) { return is_same_finding(finding, *fault.finding); };
  if (std::ranges::any_of(checked.findings, is_kept)) return unless(false, "its twin has the fault too");
  if (Objection objection = unless_known(checked.findings, fault.twin_findings, "its twin")) return objection;
  const bool ends = checked.end == RunEnd::finished || (checked.end == RunEnd::unknown && !fault.checked);
  if (!ends || !fault.is_between_builds()) return unless(ends, "its twin does not run to the end");
  const Both<Way> ways = fault.ways(testbed);
  return unless_agreed(testbed, of_twin(ways.debug, testbed), of_twin(ways.release, testbed),
                       "its twin's builds differ");
}

Objection symptom_is_gone(const Fault& fault, Testbed& testbed) {
  const Both<Way> ways = fault.ways(testbed);
  if (Objection objection = unless_built(testbed, ways.release)) return objection;
  std::optional<Divergence> seen;
  const auto trial = [&] { return (seen = testbed.compare(ways.debug, ways.release)) && fault.has_symptom(*seen); };
  if (shows_fault(fault.symptom.rate, trial)) return {};
  if (!seen) return Verdict{inconclusive, "it could not be run"};
  return seen->exists() ? unless(false, "it diverges in another way") : Verdict{no_fault, "the runs agree"};
}

Objection release_checker_objects(const Fault& fault, Testbed& testbed) {
  return drift(fault, View::release, findings_in(View::release, testbed.check(fault.way(View::release)).findings));
}

Objection clang_objects(const Fault& fault, Testbed& testbed) {
  const Way way = of_twin(fault.way(View::clang), testbed);
  if (!testbed.built(way).succeeded) return unless(false, "Clang refuses it");
  const Testbed::Checked checked = testbed.check(way);
  if (checked.end == RunEnd::unknown) return Verdict{inconclusive, "Clang's sanitizer cannot check it"};
  std::vector<Finding> found = findings_in(View::clang, checked.findings);
  // Its own checks branch on values that the program never uses.
  std::erase_if(found, [&](const Finding& finding) {
    return finding.kind == emulator::Finding::Kind::uninitialised_read && testbed.is_whole_program() &&
           !fault.is_seen_in(View::clang);
  });
  if (fault.carries_repair) {
    std::vector<Finding> known = fault.twin_findings;
    std::ranges::copy_if(fault.findings, std::back_inserter(known), [](auto& one) { return one.view == View::clang; });
    return unless_known(found, known, "its twin");
  }
  return drift(fault, View::clang, std::move(found));
}

Objection ptx_differs(const Fault& fault, Testbed& testbed) {
  const Way release{.side = Side::release, .assembled = true};
  return unless_agreed(testbed, fault.way(View::debug), release, "its builds' PTX differs");
}

Objection recursion_is_endless(const Fault& fault, Testbed& testbed) {
  Way way = fault.way(View::debug);
  way.roomy = way.patient = true;
  return unless(testbed.check(way).end == RunEnd::finished, "no stack is large enough for it");
}

// An uninitialised read in code that only the release build compiles shows in no other way.
Objection release_macros_object(const Fault& fault, Testbed& testbed) {
  Way way = of_twin(fault.way(View::debug), testbed);
  way.flags = changes::release_macros(testbed.settings());
  return unless_known(testbed.check(way).findings, fault.findings, "it");
}

Objection exceeds_limits(const Fault& fault, Testbed& testbed) {
  for (const Side side : both_sides) {
    const Way way{.side = side, .assembled = true};
    if (Objection objection = unless_built(testbed, way)) return objection;
    if (fault.refused != side && testbed.check(way).end == RunEnd::launch_failed)
      return unless(false, "it exceeds a limit of the device");
  }
  return {};
}

Objection hang_ends(const Fault& fault, Testbed& testbed) {
  Both<Way> ways = fault.ways(testbed);
  ways[*fault.symptom.failing].patient = true;
  const std::optional<Divergence> seen = testbed.compare(ways.debug, ways.release);
  return unless(seen && fault.has_symptom(*seen), "it is slow, but ends");
}

// Those that must not come to explain the difference: beside a finding rounding, and otherwise each that has a better
// claim than the fault's own cure.
std::vector<Cure> rival_cures(const Fault& fault) {
  if (fault.finding) return {Cure::no_contraction, Cure::no_fast_math};
  std::vector<Cure> rivals = cures_in_order();
  std::erase_if(rivals, [&](Cure cure) {
    const auto trial = std::ranges::find(fault.trials, cure, &CureTrial::cure);
    const bool was_open = trial != fault.trials.end() && trial->result != CureResult::does_not_cure;
    return was_open || cure >= (fault.cure == Cure::none ? Cure::serialised : std::min(fault.cure, Cure::serialised));
  });
  return rivals;
}

Objection cure_changed(const Fault& fault, Testbed& testbed) {
  std::vector<Cure> cures = rival_cures(fault);
  if (fault.cure != Cure::none) cures.push_back(fault.cure);
  const std::vector<CureTrial> trials = try_cures(cures, fault.builds(testbed));
  for (const auto& [cure, result] : trials) {
    if (result == CureResult::inconclusive)
      return Verdict{inconclusive, fmt::format("it cannot be run {}", label(cure))};
    if (result == CureResult::cures)
      return unless(cure == fault.cure, fmt::format("the builds now agree {}", label(cure)));
  }
  return fault.cure == Cure::none ? Objection()
                                  : unless(false, fmt::format("the builds no longer agree {}", label(fault.cure)));
}

Objection has_become_rare(const Fault& fault, Testbed& testbed) {
  const Settings& settings = testbed.settings();
  const Trial trial = [&] {
    const auto seen = testbed.compare(plain_way(settings, Side::debug), plain_way(settings, Side::release));
    return seen && fault.has_symptom(*seen);
  };
  const bool once_is_enough = fault.spoils_gpu() && fault.symptom.rate == 1;
  return unless(once_is_enough ? trial() : keeps_rate(fault.symptom.rate, trial), "the fault has become rare");
}

Objection witness_objects(const Fault& fault, Testbed& testbed) {
  const bool on_gpu = fault.contrast == Contrast::builds_on_gpu;
  return unless_agreed(testbed, fault.way(on_gpu ? View::debug : View::clang),
                       on_gpu ? plain_way(testbed.settings(), *fault.witnessed) : fault.ways(testbed)[*fault.witnessed],
                       "the witness no longer confirms the right result");
}

Objection cannot_be_repaired(const Fault& fault, Testbed& testbed) {
  return unless(find_twin(testbed, fault).has_value(), "its repair no longer removes the fault");
}

Objection sanitizer_objects(const Fault& fault, Testbed& testbed) {
  const std::optional<std::vector<Finding>> found = testbed.sanitize();
  if (found) return drift(fault, View::compute_sanitizer, *found);
  return fault.is_seen_in(View::compute_sanitizer) ? Verdict{inconclusive, "compute-sanitizer did not finish"}
                                                   : Objection();
}

enum class Pace {
  unused,
  quick,
  slow,
  slow_of_code,  // No change of a launch's data can make it object, or it costs a GPU process.
  whole_program,
};

Pace when(bool applies, Pace pace) { return applies ? pace : Pace::unused; }

struct Guard {
  Objection (*objection)(const Fault&, Testbed&);
  Pace (*pace)(const Fault&, const Settings&);
  std::string (*phrase)(const Fault&);
};

std::string symptom_phrase(const Fault& fault) {
  if (fault.is_between_builds()) return "the builds differ in the same way";
  return fault.contrast == Contrast::orders ? "the result depends on the order of the threads"
                                            : "the result differs from the twin's";
}

std::string finding_phrase(const Fault& fault) {
  const char* nothing_new =
      fault.checked ? "the checker finds nothing new" : "the checker finds nothing new, as far as it can run";
  if (!fault.finding) return nothing_new;
  const char* what = is_race(fault.finding->kind) ? " with both its statements and the relation of its threads" : "";
  return fmt::format("the {} stays{}, and {}", describe(*fault.finding), what, nothing_new);
}

constexpr Guard table[] = {
    {debug_build_fails, [](const Fault&, const Settings&) { return Pace::quick; },
     [](const Fault&) -> std::string { return "no new warning about an uninitialised use or a missing return"; }},
    {checker_objects,
     [](const Fault& fault, const Settings&) {
       return when(fault.ending != RunEnd::unknown || fault.is_seen_in(View::debug), Pace::quick);
     },
     finding_phrase},
    {twin_has_fault, [](const Fault& fault, const Settings&) { return when(fault.carries_repair, Pace::quick); },
     [](const Fault& fault) { return fmt::format("the change \"{}\" removes the fault", fault.repair); }},
    {symptom_is_gone,
     [](const Fault& fault, const Settings&) { return when(fault.contrast != Contrast::none, Pace::quick); },
     symptom_phrase},
    {release_checker_objects,
     [](const Fault& fault, const Settings&) { return when(fault.is_seen_in(View::release), Pace::quick); },
     [](const Fault&) -> std::string { return "the checker's finding in the release build stays"; }},
    {ptx_differs, [](const Fault& fault, const Settings&) { return when(fault.ptx_agrees, Pace::quick); },
     [](const Fault&) -> std::string { return "the two builds' PTX agrees on the emulator"; }},
    {recursion_is_endless, [](const Fault& fault, const Settings&) { return when(fault.recursion_ends, Pace::quick); },
     [](const Fault&) -> std::string { return "a larger stack still cures it"; }},
    {clang_objects,
     [](const Fault& fault, const Settings&) {
       return fault.is_seen_in(View::clang) ? Pace::quick : when(fault.sanitized, Pace::slow);
     },
     [](const Fault&) -> std::string { return "Clang's sanitizer finds nothing new"; }},
    {release_macros_object,
     [](const Fault& fault, const Settings& settings) {
       return when(fault.checked && !changes::release_macros(settings).empty(), Pace::slow);
     },
     [](const Fault&) -> std::string { return "the checker finds nothing new under the release build's macros"; }},
    {exceeds_limits,
     [](const Fault& fault, const Settings&) {
       return when(fault.checked && fault.contrast != Contrast::builds_on_gpu, Pace::slow_of_code);
     },
     [](const Fault&) -> std::string { return "both builds fit the device's limits as before"; }},
    {hang_ends,
     [](const Fault& fault, const Settings&) {
       const bool is_emulated = fault.contrast != Contrast::builds_on_gpu;
       return when(is_emulated && fault.symptom.kind == Divergence::Kind::hang, Pace::slow);
     },
     [](const Fault&) -> std::string { return "the hang outlasts a far larger budget"; }},
    {cure_changed,
     [](const Fault& fault, const Settings&) {
       const bool is_costly = fault.contrast == Contrast::builds_on_gpu && fault.spoils_gpu();
       // Nothing else stands between a fault of the host and any other undefined behaviour there.
       if (is_for_host(fault.cure)) return when(fault.is_between_builds(), Pace::quick);
       return when(fault.is_between_builds(), is_costly ? Pace::slow_of_code : Pace::slow);
     },
     [](const Fault& fault) {
       return fault.cure == Cure::none
                  ? "no other cause explains the difference"
                  : fmt::format("the builds still agree {}, and no other cause explains it", label(fault.cure));
     }},
    {has_become_rare,
     [](const Fault& fault, const Settings&) {
       const bool is_flaky = fault.symptom.rate < 1;
       const bool on_gpu = fault.contrast == Contrast::builds_on_gpu || fault.gpu_shows_it;
       return when(on_gpu || is_flaky, is_flaky && !fault.spoils_gpu() ? Pace::slow : Pace::slow_of_code);
     },
     [](const Fault& fault) {
       if (fault.symptom.rate == 1) return std::string("both builds show it on the GPU");
       return fmt::format(
           "about as frequent as the original's {:.0f}% of runs, by a sequential test with {:.0f}% error",
           100 * fault.symptom.rate, 100 * flaky_error);
     }},
    {witness_objects, [](const Fault& fault, const Settings&) { return when(fault.witnessed.has_value(), Pace::slow); },
     [](const Fault& fault) -> std::string {
       return fault.contrast == Contrast::builds_on_gpu ? "the emulator witnesses the right answer"
                                                        : "Clang's build witnesses the right answer";
     }},
    {cannot_be_repaired,
     [](const Fault& fault, const Settings&) {
       return when(!fault.repair.empty() && !fault.carries_repair, Pace::slow_of_code);
     },
     [](const Fault& fault) { return fmt::format("the change \"{}\" removes the fault", fault.repair); }},
    {sanitizer_objects,
     [](const Fault& fault, const Settings& settings) {
       const bool is_blind = fault.ending == RunEnd::unknown && !fault.is_seen_in(View::debug);
       return when(is_blind && has_compute_sanitizer(settings), Pace::whole_program);
     },
     [](const Fault&) -> std::string { return "compute-sanitizer finds nothing new"; }},
};

// For measuring what the guards cost.
bool is_unguarded() { return std::getenv("CUSHRINK_UNGUARDED") != nullptr; }

Pace pace_of(const Guard& guard, const Fault& fault, const Settings& settings) {
  return is_unguarded() && guard.objection != symptom_is_gone ? Pace::unused : guard.pace(fault, settings);
}

unsigned bit_of(const Guard& guard) { return 1U << (&guard - table); }

template <typename Chosen>
Verdict in_turn(const Fault& fault, Testbed& testbed, const Chosen& chosen) {
  for (const Guard& guard : table) {
    const Pace pace = pace_of(guard, fault, testbed.settings());
    if (pace == Pace::unused || !chosen(guard, pace)) continue;
    if (const Objection objection = guard.objection(fault, testbed)) return *objection;
  }
  return {same_fault};
}

}  // namespace

std::shared_ptr<const Fault> Guards::in_force() const {
  const std::lock_guard lock(mutex_);
  return tightened_;
}

void Guards::tighten(Testbed& testbed) {
  // A smaller program gets further within the budget, and the search for a flaky fault may go back.
  if (!fault_.carries_repair || !fault_.checked || fault_.symptom.rate < 1 || is_unguarded()) return;
  std::vector<Finding> left = testbed.check(of_twin(fault_.way(View::debug), testbed)).findings;
  if (fault_.sanitized) merge_findings(left, testbed.check(of_twin(fault_.way(View::clang), testbed)).findings);
  const auto is_lost = [&](const Finding& old) {
    return !old.is_harmless() &&
           std::ranges::none_of(left, [&](const Finding& one) { return descends_from(one, old); });
  };
  Fault fault = *in_force();
  std::erase_if(fault.twin_findings, is_lost);
  std::erase_if(fault.findings, [&](const Finding& old) { return old.view == View::clang && is_lost(old); });
  const std::lock_guard lock(mutex_);
  tightened_ = std::make_shared<Fault>(std::move(fault));
}

Verdict Guards::quick(Testbed& testbed) const {
  return in_turn(*in_force(), testbed, [&](const Guard& guard, Pace pace) {
    return pace == Pace::quick || (promoted_ & bit_of(guard)) != 0;
  });
}

Verdict Guards::on_data(Testbed& testbed) const {
  return in_turn(*in_force(), testbed, [](const Guard&, Pace pace) { return pace <= Pace::slow; });
}

Verdict Guards::thorough(Testbed& testbed) {
  if (fault_.carries_repair && !testbed.twin()) return quick(testbed);
  const std::span<const Guard> guards(table);
  const std::shared_ptr<const Fault> fault = in_force();
  const auto objections = start_each(guards, [&](const Guard& guard) {
    const Pace pace = pace_of(guard, fault_, testbed.settings());
    const bool runs = pace != Pace::unused && (pace != Pace::whole_program || testbed.is_whole_program());
    return runs ? guard.objection(*fault, testbed) : Objection();
  });
  for (const Guard& guard : guards) {
    const Objection& objection = objections[&guard - table].get();
    if (!objection) continue;
    if (guard.pace(fault_, testbed.settings()) != Pace::whole_program) promoted_ |= bit_of(guard);
    return *objection;
  }
  return {same_fault};
}

bool Guards::need_program(const Settings& settings) const {
  return std::ranges::any_of(
      table, [&](const Guard& guard) { return pace_of(guard, fault_, settings) == Pace::whole_program; });
}

std::vector<std::string> Guards::phrases(const Settings& settings) const {
  if (is_unguarded()) return {"none, because CUSHRINK_UNGUARDED is set"};
  std::vector<std::string> phrases;
  for (const Guard& guard : table) {
    if (guard.pace(fault_, settings) != Pace::unused) phrases.push_back(guard.phrase(fault_));
  }
  return phrases;
}

}  // namespace cushrink
