#include "emulator/runtime/skim.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "emulator/runtime/protocol.h"

namespace cushrink::runtime {
namespace {

using emulator::Status;
using Kind = emulator::Finding::Kind;

constexpr std::uint64_t fewest_launches = 4;
// Until the kernel has been measured.
constexpr std::uint64_t guessed_per_warp = 2000;

std::uint64_t warps_of(const emulator::LaunchRequest& request) { return (request.block.count() + 31) / 32; }

// The ends first, and the corners, since bounds are wrong there. Then blocks at even steps.
std::vector<std::uint64_t> sample(emulator::Dim3 grid, std::uint64_t count) {
  const std::uint64_t last = grid.count() - 1;
  std::set<std::uint64_t> blocks{0, last};
  for (const std::uint64_t corner : {std::uint64_t{grid.x} - 1, last - (grid.x - 1)}) {
    if (blocks.size() < count) blocks.insert(corner);
  }
  const std::uint64_t steps = count - blocks.size() + 1;
  for (std::uint64_t step = 1; step < steps; ++step) blocks.insert(last / steps * step);
  return {blocks.begin(), blocks.end()};
}

}  // namespace

void Skim::note_cut(std::uint64_t launch) {
  if (!std::exchange(has_cut_, true)) protocol::trace("skimmed", launch);
}

// Blocks of one warp cannot show a race between warps, so they leave wider ones an allowance of their own.
Skim::Spending& Skim::spending_of(const emulator::LaunchRequest& request) {
  return kernels_[{request.kernel, warps_of(request) > 1}];
}

std::uint64_t Skim::affordable_blocks(const emulator::LaunchRequest& request) {
  const Spending& spent = spending_of(request);
  const std::uint64_t share =
      std::min(allowance_ - std::min(allowance_, spent.instructions), allowance_ / fewest_launches);
  return std::max<std::uint64_t>(share / warps_of(request) / spent.per_warp.value_or(guessed_per_warp), 2);
}

emulator::LaunchResult Skim::run_part(emulator::LaunchRequest request, std::uint64_t launch, const Emulate& emulate) {
  Spending& spent = spending_of(request);
  const std::uint64_t left = allowance_ - std::min(allowance_, spent.instructions);
  if (left == 0) {
    note_cut(launch);
    return {};
  }
  const bool is_our_budget = left < request.budget;
  request.budget = std::min(left, request.budget);
  emulator::LaunchResult result = emulate(request);
  const bool is_whole = request.only_blocks.empty();
  spent.instructions += result.warp_instructions;
  spent.per_warp =
      result.warp_instructions / warps_of(request) / (is_whole ? request.grid.count() : request.only_blocks.size()) + 1;

  // The work that was left out has not written its results. A fault must not keep the other kernels from their turn.
  if (has_cut_) {
    std::erase_if(result.findings, [](const emulator::Finding& finding) {
      return finding.kind == Kind::uninitialised_read || finding.kind == Kind::division_by_zero;
    });
  }
  const bool is_our_doing = result.status == Status::out_of_budget
                                ? is_our_budget
                                : has_cut_ || (!is_whole && result.status == Status::deadlock);
  if (is_our_doing && std::exchange(result.status, Status::success) != Status::success) note_cut(launch);
  return result;
}

std::vector<emulator::LaunchResult> Skim::run(emulator::LaunchRequest request, std::uint64_t launch, bool cooperative,
                                              const Emulate& emulate) {
  std::vector<emulator::LaunchResult> parts;
  const std::uint64_t blocks = request.grid.count();
  if (allowance_ == UINT64_MAX || cooperative || blocks <= affordable_blocks(request)) {
    parts.push_back(allowance_ == UINT64_MAX ? emulate(request) : run_part(std::move(request), launch, emulate));
    return parts;
  }
  // Later kernels get the right data if the whole launch fits after all. Its first block tells.
  const bool measures = !spending_of(request).per_warp && request.cluster.count() == 1;
  if (measures) {
    request.only_blocks = {0};
    parts.push_back(run_part(request, launch, emulate));
    if (parts.back().status != Status::success) return parts;
  }
  const std::uint64_t affordable = affordable_blocks(request) * (measures ? fewest_launches - 1 : 1);
  if (blocks <= affordable) {
    request.only_blocks.resize(blocks);
    std::iota(request.only_blocks.begin(), request.only_blocks.end(), 0);
  } else {
    request.only_blocks = sample(request.grid, affordable_blocks(request));
  }
  if (measures) std::erase(request.only_blocks, 0);
  parts.push_back(run_part(std::move(request), launch, emulate));
  if (blocks > affordable) note_cut(launch);
  return parts;
}

}  // namespace cushrink::runtime
