#include "oracle/subjects/verification.h"

#include <fmt/ranges.h>

#include "oracle/fault/guards.h"
#include "oracle/fault/repairs.h"
#include "oracle/run/program_testbed.h"
#include "support/parallel.h"
#include "support/text.h"

namespace cushrink {
namespace {

// Null unless it is free of the fault. A twin that the reproducer carries has been before the guards.
std::optional<Source> twin_of(ProgramTestbed& testbed, const Fault& fault) {
  if (fault.carries_repair) return testbed.twin();
  if (const std::optional<Twin> twin = find_twin(testbed, fault)) return testbed.source().apply(twin->repair.edit);
  if (fault.cure == Cure::none) return {};
  const Builds builds = fault.builds(testbed);
  const std::optional<Change> change = change_for(fault.cure, builds);
  if (!change || change->remedy.fix.empty() || change->remedy.sites.empty()) return {};
  if (try_change({change->remedy}, builds) != CureResult::cures) return {};
  return testbed.source().apply(change->remedy.edit());
}

std::string first_line(const Behaviour& behaviour) {
  return behaviour.output.empty() ? "nothing" : excerpt(lines_of(behaviour.output).front());
}

// A GPU may well run the threads in an order that hides a race.
std::string describe_contrast(ProgramTestbed& testbed, const Fault& fault) {
  if (!fault.finding || !is_race(fault.finding->kind) || fault.is_between_builds()) return {};
  if (fault.contrast == Contrast::none)
    return "The reproducer's output need not show the race.\n`cushrink check` names its two accesses.";
  const Both<Way> ways = fault.ways(testbed);
  return fmt::format("In one legal order of the threads, on the emulator, the reproducer prints {}.\n{} prints {}.",
                     first_line(testbed.behaviour(ways.release)),
                     fault.contrast == Contrast::orders ? "In another it" : "With its fix it",
                     first_line(testbed.behaviour(ways.debug)));
}

std::string describe_sanitizer_findings(const std::vector<Finding>& findings) {
  std::set<std::string_view> kinds;
  for (const Finding& finding : findings) kinds.insert(name(finding.kind));
  if (kinds.empty()) kinds = {"nothing"};
  return fmt::format("On the reproducer, compute-sanitizer reports {}.", fmt::join(kinds, " and "));
}

}  // namespace

Verification verify_program(const Reproducer& reproducer, Settings settings, const Baseline& baseline,
                            const Fault& fault) {
  const ScratchFolder folder;
  for (const auto& [name, bytes] : reproducer.files) write_file(folder / name, bytes);
  if (!reproducer.files.empty()) settings.working_folder = folder.path();
  ProgramTestbed testbed(reproducer.source, reproducer.twin, settings, baseline);

  // First, or it would wait for a thread behind the guards that wait for the plain builds.
  const auto cured = start([&] { build_for(fault.cure, fault.builds(testbed)); });
  const auto builds = start_each(std::span(both_sides), [&](Side side) {
    const Way way = plain_way(settings, side);
    const auto sass = start([&] { return disassemble(testbed.executable(way), settings, side); });
    Behaviour behaviour = testbed.behaviour(way);
    behaviour.sass = sass.get();
    return behaviour;
  });
  // A finding needs none, as the checker is its judge.
  const auto second_opinion = start([&] {
    return fault.finding || fault.symptom.kind == Divergence::Kind::hang ? std::nullopt : testbed.sanitize();
  });
  const auto twin = start([&] { return twin_of(testbed, fault); });
  if (const Verdict verdict = Guards(fault).thorough(testbed); !verdict.interesting()) return {verdict.reason};

  Verification verification{.builds = {builds[0].get(), builds[1].get()}, .twin = twin.get()};
  verification.contrast = describe_contrast(testbed, fault);
  if (!verification.contrast.empty())
    verification.notes.push_back(fmt::format("{}", fmt::join(lines_of(verification.contrast), " ")));
  if (const std::optional<std::vector<Finding>>& findings = second_opinion.get()) {
    if (!findings->empty() && fault.is_unexplained() && fault.findings.empty())
      return {"compute-sanitizer reports " + describe(findings->front())};
    verification.notes.push_back(describe_sanitizer_findings(*findings));
  }
  return verification;
}

}  // namespace cushrink
