#include "emulator/machine/barriers.h"

#include "emulator/checker/undefined.h"
#include "emulator/machine/paths.h"

namespace cushrink::emulator {
namespace {

BarrierKind kind_of(const Instruction& instruction) { return static_cast<BarrierKind>(instruction.mode.variant); }

Barrier& barrier_of(const Context& context, const Instruction& instruction) {
  auto& barriers = context.warp.block->barriers;
  return barriers[context.row(instruction.sources[0])[first_lane(context.lanes)] % barriers.size()];
}

// Whole warps may take different branches that have equally many barriers. CUDA forbids it, but it works and is used.
void report_mismatch(Launch& launch, const Mismatch& mismatch, bool may_be_even) {
  launch.findings.report(Finding::Kind::barrier_divergence, mismatch.later, mismatch.first,
                         [] { return "The threads of a block wait at different barriers."; }, {.warning = may_be_even});
}

// Threads that return early leave a barrier to the others, which is common and works. But a thread that went on to a
// store behind the barrier has skipped it.
void check_for_skipping(Launch& launch, Block& block, const Barrier& barrier) {
  SiteId checked = no_site;
  for (Warp& warp : block.warps) {
    for (const unsigned lane : LanesOf{~warp.alive}) {
      const SiteId store = warp.last_store[lane];
      if (store == no_site || store == checked) continue;
      checked = store;
      if (!launch.machine.sites.always_follows(barrier.site, store)) continue;
      launch.findings.report(Finding::Kind::barrier_divergence, {barrier.site, barrier.thread},
                             {store, warp.first_thread + lane},
                             [] { return "Some threads of a block wait at a barrier that others skip."; });
    }
    warp.last_store.fill(no_site);
  }
}

void order_warps(Launch& launch, Block& block, Barrier& barrier, bool whole_block) {
  if (whole_block) return launch.races.meet_in_block(block);
  for (const unsigned warp : LanesOf{barrier.waiting})
    launch.races.tell(block.warps[warp], all_lanes, barrier.knowledge);
  for (const unsigned warp : LanesOf{barrier.waiting}) block.warps[warp].knowledge.join(barrier.knowledge);
}

void resume(Launch& launch, Warp& warp, const Barrier& barrier) {
  for (Path& path : warp.paths) {
    if (path.wait != Path::Wait::barrier) continue;
    const Instruction& instruction = path.instruction();
    const BarrierKind kind = kind_of(instruction);
    if (instruction.destination_count != 0) {
      const Context context(launch, warp, path);
      context.registers->define(instruction.destinations[0], path.lanes);
      context.registers->fill(instruction.destinations[0], path.lanes,
                              kind == BarrierKind::count ? barrier.votes
                              : kind == BarrierKind::all ? barrier.votes == barrier.threads
                                                         : barrier.votes != 0);
    }
    path.wait = Path::Wait::none;
    ++path.pc;
  }
  warp.at_barrier = false;
  merge_paths(warp);
}

}  // namespace

void reach_barrier(const Context& context, const Instruction& instruction, Path& path) {
  for (unsigned i = 0; i < instruction.source_count; ++i) {
    require_defined(context, instruction.sources[i], "is an operand of a barrier");
  }
  Barrier& barrier = barrier_of(context, instruction);
  const unsigned lane = first_lane(context.lanes);
  const Event event = context.event(lane);
  barrier.expected_warps = static_cast<std::uint32_t>(context.row(instruction.sources[1])[lane]) / warp_size;
  if (barrier.site == no_site) {
    barrier.site = event.site;
    barrier.thread = event.thread;
  } else if (barrier.site != event.site && barrier.expected_warps == 0 && instruction.aligned) {
    Block& block = *context.warp.block;
    const Mismatch mismatch{event, {barrier.site, barrier.thread}, block.alive};
    if (!block.mismatch) block.mismatch = mismatch;
    report_mismatch(context.launch, mismatch, context.lanes == context.warp.alive);
  }
  if (instruction.destination_count != 0) {
    barrier.threads += std::popcount(context.lanes);
    for (const unsigned voter : LanesOf{context.lanes}) {
      barrier.votes += (context.row(instruction.sources[2])[voter] & 1) ^ Word { instruction.mode.negate };
    }
  }
  path.wait = Path::Wait::barrier;
}

void arrive(Launch& launch, Warp& warp) {
  const Path& path = *std::ranges::find(warp.paths, Path::Wait::barrier, &Path::wait);
  Barrier& barrier = barrier_of(Context(launch, warp, path), path.instruction());
  const bool goes_on = kind_of(path.instruction()) == BarrierKind::arrive;
  barrier.arrived |= lane_bit(warp.index);
  ++barrier.arrivals;
  if (goes_on) {
    if (launch.check) launch.races.tell(warp, all_lanes, barrier.knowledge);
    resume(launch, warp, barrier);
  } else {
    barrier.waiting |= lane_bit(warp.index);
    warp.at_barrier = true;
  }
  open_barriers(launch, *warp.block);
}

void open_barriers(Launch& launch, Block& block) {
  for (Barrier& barrier : block.barriers) {
    if (barrier.arrived == 0) continue;
    const bool all_wait = (block.alive & ~barrier.waiting) == 0;
    const bool is_full = barrier.expected_warps == 0 ? (block.alive & ~barrier.arrived) == 0
                                                     : barrier.arrivals >= barrier.expected_warps;
    if (!all_wait && !is_full) continue;
    if (launch.check) {
      order_warps(launch, block, barrier, all_wait && barrier.arrived == barrier.waiting);
      if (barrier.expected_warps == 0 && block.mismatch && block.mismatch->alive != block.alive)
        report_mismatch(launch, *block.mismatch, false);
      if (barrier.expected_warps == 0) check_for_skipping(launch, block, barrier);
    }
    for (const unsigned warp : LanesOf{barrier.waiting}) resume(launch, block.warps[warp], barrier);
    barrier = {};
  }
}

void report_deadlock(Launch& launch, const Block& block) {
  for (const Barrier& barrier : block.barriers) {
    if (barrier.waiting == 0 || barrier.site == no_site) continue;
    launch.findings.report(Finding::Kind::barrier_divergence, {barrier.site, barrier.thread}, {},
                           [] { return "Threads wait for ever at a barrier that the others never reach."; });
  }
  throw Halt{Status::deadlock};
}

}  // namespace cushrink::emulator
