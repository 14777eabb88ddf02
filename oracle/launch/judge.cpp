#include "oracle/launch/judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "support/flaky.h"

namespace cushrink::launch {
namespace {

using End = Outcome::End;
using Objection = std::optional<std::string>;
using View = Identity::View;

Objection unless(bool holds, const char* reason) { return holds ? Objection() : reason; }

// For measuring what the guards cost.
bool is_unguarded() { return std::getenv("CUSHRINK_UNGUARDED") != nullptr; }

Objection drift_in(Runs& runs, const Outcome& outcome, View view) {
  const Identity& identity = runs.identity();
  return drift(runs.findings(outcome), identity.kept_in == view ? identity.kept : std::nullopt, identity.findings);
}

Objection drift_in_debug(Runs& runs, const Code& debug) {
  for (const std::string& warning : suspect_warnings(debug)) {
    if (std::ranges::count(runs.identity().warnings, warning) == 0) return "it has the new warning " + warning;
  }
  return runs.identity().emulated ? drift_in(runs, runs.emulated(runs.usual(Side::debug)), View::debug) : Objection();
}

Objection sanitizer_objects(Runs& runs) {
  if (!runs.code().sanitized().built) return "Clang refuses it";
  if (runs.sanitized().end == End::unsupported) return "Clang's sanitizer cannot check it";
  return drift_in(runs, runs.sanitized(), View::sanitizer);
}

Objection release_checker_objects(Runs& runs) {
  return drift_in(runs, runs.emulated(runs.usual(Side::release)), View::release);
}

Objection release_macros_object(Runs& runs) {
  const Outcome& outcome = runs.emulated(with_release_macros(runs.settings()).value());
  return drift(runs.findings(outcome), std::nullopt, runs.identity().findings);
}

Objection stage_changed(Runs& runs) {
  return unless(runs.compare_on_emulator().symptom == runs.identity().ptx_symptom, "its PTX differs in another way");
}

Objection cure_changed(Runs& runs) {
  for (const Cure& cure : runs.identity().cures) {
    if (runs.is_cured_by(cure.flags) == cure.works) continue;
    return fmt::format("{} {} it", shell_join(cure.flags), cure.works ? "no longer cures" : "now cures");
  }
  return std::nullopt;
}

Objection hang_ends(Runs& runs) {
  const Side side = *runs.identity().symptom.failing;
  return unless(runs.emulated_patiently(runs.usual(side)).end == End::hang, "it is slow, but ends");
}

Objection recursion_is_endless(Runs& runs) {
  return unless(runs.ends_with_largest_stack(), "no stack is large enough for it");
}

Objection ptxas_changes_it(Runs& runs) {
  const Outcome& debug = runs.emulated({Side::debug, true});
  const Outcome& release = runs.emulated({Side::release, true});
  const Identity& identity = runs.identity();
  return unless(debug.end == identity.debug_end && release.end != End::unsupported &&
                    (!identity.diverges() || identity.has_symptom(runs.compare(debug, release).symptom)),
                "ptxas refuses it, or it exceeds a limit");
}

Objection gpu_disagrees(Runs& runs) {
  const Identity& identity = runs.identity();
  const Trial trial = [&] { return identity.has_symptom(runs.compare_on_gpu().symptom); };
  const bool once_is_enough = identity.spoils_workers() && identity.rate == 1;
  return unless(once_is_enough ? trial() : keeps_rate(identity.rate, trial), "the GPU does not show it as often");
}

}  // namespace

struct Judge::Guard {
  using Condition = bool (*)(const Identity&, const Settings&);

  const char* phrase;
  Objection (*objection)(Runs&);
  Condition applies;
  Condition is_quick = [](const Identity&, const Settings&) { return false; };
};

const std::vector<Judge::Guard>& Judge::guards() {
  constexpr auto always = [](const Identity&, const Settings&) { return true; };
  static const std::vector<Guard> all{
      {"the checker's finding in the release build stays", release_checker_objects,
       [](const Identity& fault, const Settings&) { return fault.kept_in == View::release; }, always},
      {"the two builds' PTX agrees on the emulator", stage_changed,
       [](const Identity& fault, const Settings&) { return fault.emulated && !fault.shows_in_ptx() && !fault.kept; },
       always},
      {"a larger stack still cures it", recursion_is_endless,
       [](const Identity& fault, const Settings&) { return fault.recursion_ends; }, always},
      {"Clang's sanitizer finds nothing new", sanitizer_objects,
       [](const Identity& fault, const Settings&) { return fault.sanitized; },
       [](const Identity& fault, const Settings&) { return fault.kept_in == View::sanitizer; }},
      {"the checker finds nothing new under the release build's macros", release_macros_object,
       [](const Identity& fault, const Settings& settings) { return fault.emulated && with_release_macros(settings); }},
      {"both builds fit the device's limits as before", ptxas_changes_it,
       [](const Identity& fault, const Settings& settings) {
         return fault.emulated && !(settings.on_gpu() && fault.diverges());
       }},
      {"the hang outlasts a far larger budget", hang_ends,
       [](const Identity& fault, const Settings&) {
         return fault.shows_in_ptx() && fault.symptom.kind == Divergence::Kind::hang;
       }},
      {"the same flags cure it, and no others", cure_changed,
       [](const Identity& fault, const Settings&) { return !fault.cures.empty(); }},
      {"both builds show it on the GPU, about as often", gpu_disagrees,
       [](const Identity& fault, const Settings& settings) { return settings.on_gpu() && fault.diverges(); },
       [](const Identity& fault, const Settings&) { return fault.shows_in_ptx() && !fault.spoils_workers(); }},
  };
  return all;
}

Judge::Judge(LaunchWorkers& workers, Identity identity) : workers_(workers), identity_(std::move(identity)) {
  for (std::size_t i = 0; i < guards().size(); i++) {
    if (guards()[i].is_quick(identity_, workers_.settings())) in_quick_ |= 1U << i;
  }
}

Verdict Judge::look_for_fault(Runs& runs) const {
  using enum Verdict::Kind;
  const Code& debug = runs.code().get(identity_.emulated ? runs.usual(Side::debug) : Build{Side::debug, true});
  if (!debug.built) return {not_built, debug.log};
  if (const Objection objection = is_unguarded() ? Objection() : drift_in_debug(runs, debug))
    return {other_fault, *objection};
  // The emulator goes first: what it stops never reaches the release build, and never spins on the GPU.
  if (identity_.emulated && runs.emulated(runs.usual(Side::debug)).end != identity_.debug_end)
    return {other_fault, "its debug build ends in another way"};
  if (!identity_.diverges()) return {same_fault};

  const Code& release = runs.code().get(runs.usual(Side::release));
  if (!release.built) return {not_built, release.log};
  Symptom seen;
  const auto trial = [&] {
    seen = identity_.shows_in_ptx() ? runs.compare_on_emulator().symptom
                                    : runs.compare(runs.gpu_reference(), runs.on_gpu({Side::release, true})).symptom;
    return identity_.has_symptom(seen);
  };
  if (shows_fault(identity_.shows_in_ptx() ? 1 : identity_.rate, trial)) return {same_fault};
  return seen == Symptom{} ? Verdict{no_fault} : Verdict{other_fault, "its builds differ in another way"};
}

template <typename Chosen>
Verdict Judge::run_guards(Runs& runs, Chosen chosen, unsigned& objector) const {
  for (std::size_t i = 0; i < guards().size() && !is_unguarded(); i++) {
    const Guard& guard = guards()[i];
    if (!chosen(guard, 1U << i) || !guard.applies(identity_, workers_.settings())) continue;
    if (const Objection objection = guard.objection(runs)) {
      objector = 1U << i;
      return {Verdict::Kind::other_fault, *objection};
    }
  }
  return {Verdict::Kind::same_fault};
}

Verdict Judge::quick(Runs& runs) const {
  Verdict verdict = look_for_fault(runs);
  if (!verdict.interesting()) return verdict;
  unsigned objector = 0;
  return run_guards(runs, [&](const Guard&, unsigned bit) { return (in_quick_ & bit) != 0; }, objector);
}

Verdict Judge::thorough(Runs& runs) {
  unsigned objector = 0;
  Verdict verdict = run_guards(runs, [](const Guard&, unsigned) { return true; }, objector);
  in_quick_ |= objector;
  return verdict;
}

void Judge::build_ahead(KernelCode& code) const {
  const bool on_gpu = workers_.settings().on_gpu();
  std::vector<Build> builds{{Side::debug}, {Side::debug, true}, {Side::release, true}};
  for (const Cure& cure : identity_.cures) builds.push_back({Side::release, on_gpu, cure.flags});
  code.begin(builds, identity_.sanitized).clear();
}

bool Judge::accepts(KernelCode& code, const TypedLaunch& launch) const {
  Runs made = runs(code, launch);
  const auto is_cheap = [&](const Guard& guard, unsigned) {
    if (guard.objection == cure_changed) return !identity_.spoils_workers();
    const bool ran_there = !identity_.shows_in_ptx() && identity_.rate == 1;
    return guard.objection != gpu_disagrees || !(identity_.spoils_workers() || ran_there);
  };
  unsigned objector = 0;
  return look_for_fault(made).interesting() && run_guards(made, is_cheap, objector).interesting();
}

bool Judge::needs_new_process() const {
  return workers_.settings().on_gpu() && identity_.diverges() && identity_.reads_leftovers() &&
         identity_.shows_in_ptx();
}

std::vector<std::string> Judge::guard_phrases() const {
  if (is_unguarded()) return {"none, because CUSHRINK_UNGUARDED is set"};
  std::vector<std::string> phrases{"no new warning about an uninitialised use or a missing return"};
  if (identity_.diverges()) phrases.emplace_back("the builds differ in the same way");
  if (identity_.emulated) phrases.emplace_back("the checker finds nothing new");
  if (identity_.kept) {
    phrases.push_back(
        fmt::format("the {} at line {} stays", name(identity_.kept->kind), identity_.kept->access.origin.line));
  }
  if (identity_.witness && !identity_.kept) phrases.emplace_back("the emulator witnesses the right answer");
  for (const Guard& guard : guards()) {
    if (guard.applies(identity_, workers_.settings())) phrases.emplace_back(guard.phrase);
  }
  return phrases;
}

}  // namespace cushrink::launch
