#include <algorithm>
#include <chrono>
#include <set>

#include "oracle/fault/repairs.h"
#include "oracle/run/checker.h"
#include "support/parallel.h"

namespace cushrink {
namespace {

// A twin with findings left may have them from another fault, which no repair of this one removes.
constexpr std::size_t tries_for_a_better_twin = 8;
// A build of heavy templates takes a minute.
constexpr std::chrono::seconds time_for_a_better_twin{60};

std::optional<Twin> try_repair(Testbed& testbed, const Fault& fault, const Repair& repair) {
  const Source source = repaired(testbed.source(), repair);
  const Finding& finding = *fault.finding;
  Way way = fault.way(finding.view);
  way.source = source;
  if (!testbed.built(way).succeeded) return {};
  const Testbed::Checked checked = testbed.check(way);
  if (checked.end != RunEnd::finished && (checked.end != RunEnd::unknown || fault.ending != RunEnd::unknown)) return {};
  Twin twin{repair, findings_in(finding.view, checked.findings)};
  for (const Finding& left : twin.findings) {
    // The checker remembers only the latest accesses, so one race may have hidden another.
    const bool is_new = !is_race(left.kind) && new_finding({left}, fault.findings);
    if (is_new || is_left_of(left, finding)) return {};
  }
  if (!fault.is_between_builds()) return twin;
  const Change change{{.sites = {{.edit = repair.edit}}}};
  return try_change(change, fault.builds(testbed)) == CureResult::cures ? std::optional(twin) : std::nullopt;
}

std::size_t harm_in(const Twin& twin) { return std::ranges::count(twin.findings, false, &Finding::is_harmless); }

// After the first repair that serves, a few more are tried for one that leaves less. Of the rest only the first of each
// kind is tried, and it must leave nothing.
std::optional<Twin> best_twin(Testbed& testbed, const Fault& fault, std::vector<Repair> repairs) {
  std::optional<Twin> best;
  std::set<std::string> kinds;
  std::size_t tries_since = 0;
  const auto deadline = std::chrono::steady_clock::now() + time_for_a_better_twin;
  const auto may_improve = [&] { return harm_in(*best) > 0 && std::chrono::steady_clock::now() < deadline; };
  for (auto next = repairs.begin(); next != repairs.end() && (!best || may_improve());) {
    const bool is_late = tries_since >= tries_for_a_better_twin;
    std::vector<Repair> wave;
    for (; next != repairs.end() && wave.size() < std::max(testbed.settings().jobs, 1U); ++next) {
      if (kinds.insert(next->summary).second || !is_late) wave.push_back(std::move(*next));
    }
    tries_since += best ? wave.size() : 0;
    for (const auto& trial : start_each(wave, [&](const Repair& one) { return try_repair(testbed, fault, one); })) {
      const std::optional<Twin>& twin = trial.get();
      if (!twin || (best && harm_in(*twin) >= harm_in(*best)) || (is_late && harm_in(*twin) > 0)) continue;
      best = twin;
      tries_since = 0;
    }
  }
  return best;
}

}  // namespace

Source repaired(const Source& source, const Repair& repair) { return source.apply_undoably(repair.edit, repair.core); }

std::optional<Twin> find_twin(Testbed& testbed, const Fault& fault) {
  if (!fault.finding || fault.is_seen_in(View::compute_sanitizer)) return {};
  // The fault's finding may be an ancestor's, with other offsets.
  const std::vector<Finding> findings =
      findings_in(fault.finding->view, testbed.check(fault.way(fault.finding->view)).findings);
  const auto own = std::ranges::find_if(findings, [&](auto& found) { return is_same_finding(found, *fault.finding); });
  const std::optional<Syntax> syntax =
      own == findings.end() ? std::nullopt : parse(testbed.source(), dialect_of(testbed.settings(), Side::debug));
  if (!syntax) return {};
  std::vector<Repair> repairs = repairs_for(*syntax, *own, findings);
  std::erase_if(repairs, [&](const Repair& repair) {
    // A launch on its own has no say in its `main`.
    return repair.edit.replacements.empty() ||
           (own->kind == emulator::Finding::Kind::stack_overflow && !testbed.is_whole_program());
  });
  return best_twin(testbed, fault, std::move(repairs));
}

}  // namespace cushrink
