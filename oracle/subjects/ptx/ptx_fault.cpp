#include "oracle/subjects/ptx/ptx_fault.h"

#include <algorithm>

#include "oracle/subjects/ptx/ptx_data.h"
#include "support/stored.h"

namespace cushrink::ptx {

CUSHRINK_STORED(PtxFault, finding, findings, symptom, by_fusing, checked, witnessed, budget, gpu_seconds, doubt)

namespace {

using launch::Outcome;
using End = Outcome::End;
using Kind = Verdict::Kind;

constexpr std::uint64_t first_budget = 20'000'000;
constexpr double first_gpu_seconds = 20;
constexpr int repetitions = 2;

std::optional<Divergence> between(const Outcome& debug, const Outcome& release, const Launch& launch) {
  launch::TypedLaunch shape{{.kernel = launch.kernel}, std::vector<launch::Element>(launch.buffers.size())};
  return launch::compare(debug, release, shape, 0);
}

bool agree(const Outcome& one, const Outcome& other, const Launch& launch) {
  const std::optional<Divergence> seen = between(one, other, launch);
  return seen && !seen->exists() && !seen->both_fail;
}

bool has_symptom(const PtxFault& fault, const Both<Outcome>& runs, const Launch& launch) {
  const std::optional<Divergence> seen = between(runs.debug, runs.release, launch);
  return seen && seen->kind == fault.symptom.kind && seen->failing == fault.symptom.failing;
}

bool repeats(const PtxFault& fault, PtxKernel& kernel, const Launch& launch, const Both<Outcome>& first) {
  for (int i = 0; i < repetitions; i++) {
    const Both<Outcome> again = run_builds(fault, kernel, launch);
    for (const Side side : both_sides) {
      const std::optional<Divergence> seen = between(first[side], again[side], launch);
      if (!seen || seen->exists()) return false;
    }
  }
  return true;
}

void learn_symptom(PtxFault& fault, PtxKernel& kernel, const Launch& launch) {
  for (const bool by_fusing : {false, true}) {
    fault.by_fusing = by_fusing;
    const Both<Outcome> runs = run_builds(fault, kernel, launch);
    const std::optional<Divergence> seen = between(runs.debug, runs.release, launch);
    if (!seen) fault.doubt = "the GPU did not run it: " + runs.release.detail + runs.debug.detail;
    if (seen && seen->exists()) {
      if (!repeats(fault, kernel, launch, runs)) {
        fault.doubt = "its results change from run to run";
        break;
      }
      fault.symptom = *seen;
      fault.gpu_seconds = 1 + 20 * runs[seen->sound_side()].seconds;
      return;
    }
    if (!seen || !kernel.has_fusible_product()) break;
  }
  fault.by_fusing = false;
}

// The first and the last blocks, which meet the edges of the data.
std::vector<std::uint64_t> edge_blocks(const Launch& launch) {
  std::vector<std::uint64_t> blocks{0, 1, launch.grid.count() - 1};
  blocks.resize(std::min<std::uint64_t>(blocks.size(), launch.grid.count()));
  return blocks;
}

Verdict judge_findings(const PtxFault& fault, const std::vector<Finding>& found) {
  if (const Finding* other = new_finding(found, fault.findings))
    return {Kind::other_fault, "a new " + describe(*other)};
  const auto is_same = [&](const Finding& one) { return is_same_finding(one, *fault.finding); };
  return {!fault.finding || std::ranges::any_of(found, is_same) ? Kind::same_fault : Kind::no_fault};
}

}  // namespace

Both<Outcome> run_builds(const PtxFault& fault, PtxKernel& kernel, const Launch& launch) {
  const auto of = [&](Side side) { return kernel.on_gpu(side, !fault.by_fusing, launch, Seconds(fault.gpu_seconds)); };
  return {of(Side::debug), of(Side::release)};
}

PtxFault learn_fault(PtxKernel& kernel, Launch& launch) {
  PtxFault fault{.budget = first_budget, .gpu_seconds = first_gpu_seconds};
  if (kernel.workers().settings().on_gpu()) learn_symptom(fault, kernel, launch);
  Outcome emulated = kernel.emulated(launch, fault.budget);
  if (emulated.end == End::hang && kernel.findings(emulated).empty()) {
    if (fault.symptom.exists()) {
      shrink_grid([&](const Launch& less) { return judge(fault, kernel, less).interesting(); }, launch, 1);
    } else {
      launch.only_blocks = edge_blocks(launch);
    }
    emulated = kernel.emulated(launch, fault.budget);
  }
  fault.findings = kernel.findings(emulated);
  fault.checked = emulated.end != End::hang && emulated.end != End::unsupported && launch.only_blocks.empty();
  if (emulated.end != End::hang) fault.budget = 4 * emulated.instructions + 10'000;
  if (!fault.checked) {
    fault.doubt = emulated.end == End::unsupported ? "the emulator cannot run it: " + emulated.detail
                                                   : "it is too long for the checker to see all of it";
  }
  if (!fault.findings.empty()) {
    fault.finding = fault.findings.front();
  } else if (fault.checked && fault.symptom.exists() && !fault.by_fusing) {
    const Both<Outcome> runs = run_builds(fault, kernel, launch);
    for (const Side side : both_sides) {
      if (agree(emulated, runs[side], launch)) fault.witnessed = side;
    }
    if (!fault.witnessed) fault.doubt = "the emulator's result is that of neither build";
  }
  return fault;
}

Verdict judge(const PtxFault& fault, PtxKernel& kernel, const Launch& launch) {
  Outcome emulated;
  if (fault.finding || fault.checked) {
    emulated = kernel.emulated(launch, fault.budget);
    if (emulated.end == End::unsupported) return {Kind::not_built, emulated.detail};
    if (Verdict verdict = judge_findings(fault, kernel.findings(emulated)); !verdict.interesting()) return verdict;
    if (!fault.finding && emulated.end != End::finished) return {Kind::other_fault, "it fails on the emulator"};
  }
  const Side wrong = other(fault.witnessed.value_or(Side::debug));
  if (const launch::Code& code = kernel.assembled(wrong, !fault.by_fusing); !code.built)
    return {Kind::not_built, code.log};
  if (fault.finding) return {Kind::same_fault};
  const Seconds limit(fault.gpu_seconds);
  Both<Outcome> runs;
  runs[wrong] = kernel.on_gpu(wrong, !fault.by_fusing, launch, limit);
  // Most candidates end here, without their other build.
  if (fault.witnessed && agree(emulated, runs[wrong], launch)) return {Kind::no_fault};
  runs[other(wrong)] = kernel.on_gpu(other(wrong), !fault.by_fusing, launch, limit);
  if (!has_symptom(fault, runs, launch)) return {Kind::no_fault};
  if (fault.witnessed && !agree(emulated, runs[*fault.witnessed], launch))
    return {Kind::other_fault, "the emulator's result is that of neither build"};
  if (fault.by_fusing && !agree(kernel.on_gpu(Side::debug, true, launch, limit),
                                kernel.on_gpu(Side::release, true, launch, limit), launch))
    return {Kind::other_fault, "the builds differ without fusing too"};
  return {Kind::same_fault};
}

Verdict guard(const PtxFault& fault, PtxKernel& kernel, const Launch& launch) {
  if (fault.finding) return {Kind::same_fault};
  if (!repeats(fault, kernel, launch, run_builds(fault, kernel, launch)))
    return {Kind::other_fault, "its results change from run to run"};
  if (fault.witnessed &&
      !agree(kernel.emulated(launch, fault.budget), kernel.emulated(launch, fault.budget, {.reversed = true}), launch))
    return {Kind::other_fault, "its result depends on the order of the threads"};
  return {Kind::same_fault};
}

}  // namespace cushrink::ptx
