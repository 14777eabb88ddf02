// Tries changes on the user's own program, and makes patches of those that help.

#include <fmt/format.h>

#include "oracle/diagnosis/experiments.h"
#include "oracle/project/patch.h"
#include "support/parallel.h"

namespace cushrink::diagnosis {
namespace {

void add(const Examination& examination, const std::string& summary, const Source& changed, bool removes,
         Cause& cause) {
  const Patch patch = patch_between(examination.source, changed, examination.settings.project_folder);
  if (!patch.text.empty()) cause.fixes.push_back({summary, patch.text, removes, patch.folder});
}

// Whether the checker got as far in the changed program as in the user's, and has neither the finding nor a new one.
bool is_clean(const Case& investigated, Testbed& program, const Source& changed) {
  const Examination& examination = investigated.examination;
  const std::optional<Finding>& finding = investigated.fault.finding;
  Way way = investigated.fault.way(finding ? finding->view : View::debug);
  way.source = changed;
  way.skimmed = examination.is_skimmed();
  if (!program.built(way).succeeded) return false;
  // The emulator does not get that far. It has run the repair on the launch.
  if (examination.scouted && investigated.launch && investigated.fault.carries_repair) return true;
  const Testbed::Checked checked = program.check(way);
  // A program that stopped at its first wrong result now goes on, perhaps beyond the checker's budget.
  const bool goes_further = checked.end == RunEnd::unknown && examination.runs &&
                            checked.launches > examination.runs->debug.trace.launches.size();
  if (examination.checked && checked.end != RunEnd::finished && !goes_further) return false;
  return std::ranges::none_of(findings_in(finding ? finding->view : View::debug, checked.findings),
                              [&](const Finding& left) {
                                return (finding && is_left_of(left, *finding)) ||
                                       (!is_race(left.kind) && new_finding({left}, examination.findings));
                              });
}

// The repair was chosen on a few blocks of one launch. At another place it might serve the kernel's other races too.
bool leaves_unseen_race(const Case& investigated, Testbed& program) {
  const Fault& fault = investigated.fault;
  const Examination& examination = investigated.examination;
  if (!investigated.launch || !fault.carries_repair || !investigated.repair || examination.cut_short) return false;
  const auto is_unseen = [&](const Finding& race) {
    return is_race(race.kind) && !race.is_harmless() && race.kernel == examination.findings.front().kernel &&
           new_finding({race}, fault.findings) != nullptr;
  };
  if (std::ranges::none_of(examination.findings, is_unseen)) return false;
  Way way = fault.way(View::debug);
  way.source = examination.source.apply(investigated.repair->edit);
  return std::ranges::any_of(program.check(way).findings, is_unseen);
}

}  // namespace

void offer_fix(const Case& investigated, Testbed* program, const std::string& summary, const Edit& edit, Cause& cause) {
  const Examination& examination = investigated.examination;
  const Source changed = examination.source.apply(edit);
  // With no program to build, the checker has run on the changed kernel and its recorded launch.
  if (!program) return add(examination, summary, changed, true, cause);
  const auto clean = start([&] { return is_clean(investigated, *program, changed); });
  bool mends = false;
  const std::string label = fmt::format("with the change \"{}\"", summary);
  if (examination.divergence.exists()) {
    const CureResult result = try_change({{.sites = {{.edit = edit}}}}, builds_of(examination, *program));
    cause.evidence.push_back(sentence(label, result));
    mends = result == CureResult::cures;
  }
  const bool removes = clean.get() && (cause.finding || mends);
  if (removes && cause.finding)
    cause.evidence.push_back(fmt::format("The checker ran {}, and no longer reports the {}.", label, name(cause.kind)));
  if (removes || mends) add(examination, summary, changed, removes, cause);
}

void offer_repairs(const Case& investigated, Testbed* program, Cause& cause) {
  const Examination& examination = investigated.examination;
  const Finding& finding = *cause.finding;
  std::optional<Repair> repair = investigated.repair;
  // A launch on its own has no say in its `main`.
  const bool needs_main = !repair && finding.kind == emulator::Finding::Kind::stack_overflow;
  if (program && (needs_main || leaves_unseen_race(investigated, *program))) {
    Fault whole = investigated.fault;
    whole.contrast = Contrast::none;
    if (!needs_main) whole.ending = examination.ending;
    merge_findings(whole.findings, examination.findings);
    if (const std::optional<Twin> twin = find_twin(*program, whole)) repair = twin->repair;
  }
  if (repair) offer_fix(investigated, program, repair->summary, repair->edit, cause);

  // The usual advice for a race within a warp is worth knowing for what it is.
  if (!program || !examination.divergence.exists() || !finding.launch ||
      finding.relation != emulator::Finding::Relation::lanes)
    return;
  const std::optional<Syntax> syntax = syntax_of(*program);
  std::vector<Finding> races = examination.findings;
  std::erase_if(races, [&](const Finding& race) { return race.kind != finding.kind || !race.launch; });
  const Repair hiding = syntax ? make_volatile(*syntax, races) : Repair{};
  if (hiding.edit.replacements.empty()) return;
  const CureResult result = try_change({{.sites = {{.edit = hiding.edit}}}}, builds_of(examination, *program));
  if (result == CureResult::cures)
    add(examination, hiding.summary, examination.source.apply(hiding.edit), false, cause);
}

}  // namespace cushrink::diagnosis
