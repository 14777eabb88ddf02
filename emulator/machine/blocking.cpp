#include "emulator/machine/blocking.h"

#include <fmt/format.h>

namespace cushrink::emulator {
namespace {

// A polling loop may sleep between its tries.
constexpr std::uint64_t rounds_between_tries = 4;

void report_blockage(Launch& launch, const Warp& warp) {
  const Blockage& blockage = warp.blockage;
  const Event event{blockage.site, warp.first_thread + blockage.lane};
  const auto found = warp.block->mbarriers.find(blockage.offset);
  if (blockage.cause == Blockage::Cause::mbarrier_set_up) {
    launch.findings.report(Finding::Kind::async_race, event, {},
                           [] { return "A thread uses an mbarrier that no thread has set up."; },
                           {Finding::Detail::barrier_not_set_up});
  } else if (blockage.cause == Blockage::Cause::mbarrier_phase && found != warp.block->mbarriers.end()) {
    const Mbarrier& barrier = found->second;
    const auto message = [&] {
      return fmt::format(
          "A thread waits for ever for phase {} of an mbarrier, which lacks {} of {} arrivals and {} bytes.",
          barrier.phase, barrier.pending, barrier.expected, barrier.pending_bytes);
    };
    launch.findings.report(Finding::Kind::async_race, event, {barrier.set_up_at, barrier.set_up_by, true}, message,
                           {Finding::Detail::wrong_phase});
  } else {
    launch.findings.report(Finding::Kind::barrier_divergence, event, {}, [&] {
      return blockage.cause == Blockage::Cause::warpgroup
                 ? "A warp waits for a matrix product that the rest of its warpgroup never commits."
                 : "Threads wait for ever at a cluster's barrier that the others never reach.";
    });
  }
}

}  // namespace

void note_blockage(const Context& context, Blockage blockage) {
  blockage.site = context.site();
  blockage.lane = first_lane(context.lanes);
  blockage.round = context.warp.block->cluster->rounds;
  context.warp.blockage = blockage;
  context.warp.spin.spinning = true;
}

void retry_later(Context& context, Blockage blockage) {
  note_blockage(context, blockage);
  --context.pc;
}

bool is_blocked(const Warp& warp) {
  return warp.blockage.cause != Blockage::Cause::none &&
         warp.block->cluster->rounds - warp.blockage.round <= rounds_between_tries;
}

// Only the first cause that occurs is reported, since the later ones may follow from it.
void report_blockages(Launch& launch, const Cluster& cluster) {
  using enum Blockage::Cause;
  for (const Blockage::Cause cause : {mbarrier_set_up, mbarrier_phase, cluster_barrier, warpgroup}) {
    bool any = false;
    for (const Block& block : cluster.blocks) {
      for (const Warp& warp : block.warps) {
        if (warp.alive == 0 || !is_blocked(warp) || warp.blockage.cause != cause) continue;
        report_blockage(launch, warp);
        any = true;
      }
    }
    if (any) break;
  }
  throw Halt{Status::deadlock};
}

}  // namespace cushrink::emulator
