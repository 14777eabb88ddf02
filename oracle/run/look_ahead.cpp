#include "oracle/run/look_ahead.h"

#include <fmt/format.h>

#include "oracle/run/first_runs.h"
#include "oracle/run/ranking.h"

namespace cushrink {

std::optional<Check> look_ahead_on_emulator(ProgramTestbed& testbed) {
  Way way = checked_way(View::debug);
  way.skimmed = way.hasty = way.unlimited = true;
  std::vector<Finding> findings = testbed.check(way).findings;
  if (std::ranges::all_of(findings, &Finding::is_harmless)) return {};
  return Check{.findings = std::move(findings),
               .gaps = {"The program is too long for the emulator, so only the start of each kernel was checked."}};
}

std::optional<Check> look_ahead_on_gpu(Examination& so_far, const Task<Check>& checking, const Scout& scout,
                                       const std::function<bool()>& have_ended) {
  const auto has_enough = [&](const std::vector<Finding>& findings) {
    return scout.is_enough ? std::ranges::any_of(findings, scout.is_enough) : std::ranges::any_of(findings, is_grave);
  };
  const auto is_needless = [&] { return have_ended() || (checking.is_done() && has_enough(checking.get().findings)); };
  Scout::Result scouted;
  if (scout.run && !is_needless()) {
    Examination ahead = so_far;
    // Optimised host code gets to a late launch several times sooner, unless the fault stops it.
    const Both<Run>& first = *so_far.runs;
    const bool is_behind = first.release.trace.launches.size() < first.debug.trace.launches.size();
    const Side side = *(ahead.scouted = is_behind ? Side::debug : Side::release);
    ahead.baseline.limits[side] = longest_run;
    scouted = scout.run(ahead, is_needless);
    if (has_enough(scouted.findings)) {
      so_far.scouted = side;
      (*so_far.runs)[side].trace = scouted.run.trace;
      so_far.baseline.limits[side] = {so_far.baseline.limits[side].seconds + 2 * scouted.run.process.time.count()};
    }
  }
  Check check = checking.get();
  if (so_far.scouted) {
    merge_findings(check.findings, std::move(scouted.findings));
    check.gaps.push_back(fmt::format("The checker also saw some blocks of the {} build's launches, as they were made.",
                                     side_name(*so_far.scouted)));
  }
  if (!has_enough(check.findings)) return {};
  check.gaps.emplace_back("The checker had a finding, so the program's long run was not waited for.");
  return check;
}

}  // namespace cushrink
