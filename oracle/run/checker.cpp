#include "oracle/run/checker.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/parallel.h"

namespace cushrink {
namespace {

using Kind = emulator::Finding::Kind;

// nvcc's PTX shows an overrun of an array only where it leaves the allocation or the frame.
bool needs_clang(Kind kind) {
  static constexpr Kind shown_by_ptx[] = {Kind::barrier_divergence, Kind::misaligned, Kind::stack_overflow};
  return !is_race(kind) && std::ranges::count(shown_by_ptx, kind) == 0;
}

bool is_unset(const Finding& finding) { return finding.kind == Kind::uninitialised_read; }

Way assembled_way(Side side) {
  Way way = checked_way(side == Side::debug ? View::debug : View::release);
  way.assembled = true;
  return way;
}

Testbed::Checked check_side(Testbed& testbed, Side side, bool& refused) {
  Way way = assembled_way(side);
  Testbed::Checked checked = testbed.check(way);
  if (checked.end != RunEnd::launch_failed) return checked;
  way.unlimited = true;
  checked = testbed.check(way);
  refused = checked.end != RunEnd::launch_failed;
  return checked;
}

bool computes_differently(Testbed& testbed) {
  const auto divergence = testbed.compare(assembled_way(Side::debug), assembled_way(Side::release));
  return divergence && divergence->exists() && !divergence->same_data;
}

}  // namespace

Way checked_way(View view) {
  return {
      .side = view == View::release ? Side::release : Side::debug, .by_clang = view == View::clang, .checked = true};
}

std::vector<Finding> findings_in(View view, std::vector<Finding> findings) {
  // Optimised code may compute with values that were never set and throw the result away.
  if (view == View::release) std::erase_if(findings, is_unset);
  if (view == View::clang) std::erase_if(findings, [](const Finding& finding) { return !needs_clang(finding.kind); });
  for (Finding& finding : findings) finding.view = view;
  return findings;
}

void merge_findings(std::vector<Finding>& known, std::vector<Finding> more) {
  const auto key = [](const Finding& finding) {
    const Origin& other = finding.other ? finding.other->origin : finding.access.origin;
    return std::tuple(finding.kind, std::min(finding.access.origin, other), std::max(finding.access.origin, other),
                      finding.same_value);
  };
  const auto gravity = [](const Finding& finding) { return std::pair(!finding.warning, finding.relation); };
  for (Finding& finding : more) {
    const auto same = std::ranges::find(known, key(finding), key);
    if (same == known.end()) {
      known.push_back(std::move(finding));
    } else if (gravity(finding) > gravity(*same) && finding.view == same->view) {
      // What is a race between lanes in a small launch is one between warps in a large one.
      *same = std::move(finding);
    }
  }
}

Check check_every_view(Testbed& testbed) {
  const auto by_clang = start([&] { return testbed.check(checked_way(View::clang)); });
  Both<bool> refused;
  const auto sides = for_both([&](Side side) { return check_side(testbed, side, refused[side]); });
  Check check{.ending = sides.debug.end, .complete = true};
  for (const Side side : both_sides) {
    merge_findings(check.findings,
                   findings_in(side == Side::debug ? View::debug : View::release, sides[side].findings));
    if (refused[side]) check.refused = side;
    if (sides[side].end == RunEnd::unknown && std::exchange(check.complete, false)) {
      check.gap = sides[side].gap;
      check.gaps.push_back(
          fmt::format("The checker did not see the whole {} build: {}.", side_name(side), sides[side].gap));
    }
  }
  const Testbed::Checked& clang = by_clang.get();
  check.sanitized = clang.end != RunEnd::unknown;
  if (check.complete && !check.sanitized)
    check.gaps.push_back(
        fmt::format("Signed overflow, shifts and array bounds were not fully checked: {}.", clang.gap));
  // NVVM folds some uninitialised reads away even under -G, and Clang keeps them all. But its own checks also branch on
  // values that the program never uses, so these count only where nothing else explains a difference.
  std::vector<Finding> more = findings_in(View::clang, clang.findings);
  const bool only_unset = check.findings.empty() && !more.empty() && std::ranges::all_of(more, is_unset);
  if (!only_unset || !check.complete || !computes_differently(testbed)) std::erase_if(more, is_unset);
  merge_findings(check.findings, std::move(more));
  return check;
}

}  // namespace cushrink
