#include "oracle/fault/fault.h"

#include "oracle/run/checker.h"
#include "oracle/run/program_testbed.h"
#include "oracle/toolchain/cuda_errors.h"
#include "support/stored.h"

namespace cushrink {
namespace {

using Symptom = Divergence::Kind;

// The emulator needs ptxas's register counts and frame sizes to see it.
bool needs_resources(const Fault& fault) {
  return fault.symptom.kind == Symptom::launch ||
         (fault.finding && fault.finding->kind == emulator::Finding::Kind::stack_overflow);
}

Both<Way> ways_of_builds(const Fault& fault, const Settings& settings) {
  if (fault.contrast == Contrast::builds_on_gpu) {
    return {fault.witnessed == Side::debug ? fault.way(View::debug) : plain_way(settings, Side::debug),
            plain_way(settings, Side::release)};
  }
  Both<Way> ways{fault.way(View::debug), fault.way(View::release)};
  ways.release.checked = fault.is_seen_in(View::release);
  if (fault.symptom.kind == Symptom::launch) ways.debug.unlimited = ways.release.unlimited = false;
  return ways;
}

bool is_wild_access(const Divergence& divergence) {
  return divergence.kind == Symptom::fault && cuda_error::is_wild_access(divergence.cuda_error);
}

}  // namespace

bool Fault::has_symptom(const Divergence& seen) const {
  // The hardware names a wild access or an overflowing stack by where it happens to land. So beside a finding, which
  // says what went wrong, those errors count as one.
  const bool same_error =
      seen.cuda_error == symptom.cuda_error || (finding && is_wild_access(seen) && is_wild_access(symptom));
  if (seen.kind != symptom.kind || !same_error) return false;
  if (symptom.kind != Symptom::output && seen.failing != symptom.failing) return false;
  for (const Side side : both_sides) {
    // The program's own check of a result or a CUDA error may go. The way in which its host code dies may not change.
    const bool is_the_failure = symptom.kind != Symptom::output && side == symptom.failing;
    const bool may_change = is_the_failure ? symptom.kind != Symptom::exit : seen.bad_endings[side].empty();
    if (!may_change && seen.bad_endings[side] != symptom.bad_endings[side]) return false;
  }
  // A cure in host code pins the fault there, so the kernels that only pass its result on may go.
  return symptom.kind != Symptom::output || symptom.same_data || !seen.same_data || is_for_host(cure);
}

Way Fault::way(View view) const {
  Way way = checked_way(view);
  if (view == View::clang) return way;
  way.assembled = needs_resources(*this);
  way.unlimited = refused == way.side;
  return way;
}

Both<Way> Fault::ways(const Testbed& testbed) const {
  if (is_between_builds()) return ways_of_builds(*this, testbed.settings());
  Both<Way> ways{way(View::debug), way(View::debug)};
  if (contrast != Contrast::orders) ways.debug.source = testbed.twin();
  ways.debug.reversed = contrast == Contrast::twin_reversed;
  ways.release.reversed = contrast == Contrast::twin_reversed || contrast == Contrast::orders;
  ways.debug.apart = ways.release.apart = contrast == Contrast::twin_apart;
  return ways;
}

Builds Fault::builds(Testbed& testbed) const {
  return {testbed, ways_of_builds(*this, testbed.settings()), symptom, checked && ptx_agrees};
}

CUSHRINK_STORED(CureTrial, cure, result)
CUSHRINK_STORED(Fault, contrast, symptom, gpu_shows_it, ptx_agrees, witnessed, finding, findings, warnings,
                ignores_warnings, cure, trials, recursion_ends, repair, carries_repair, twin_findings, ending, refused,
                checked, sanitized)

}  // namespace cushrink
