#include "emulator/machine/product_groups.h"

#include "emulator/machine/blocking.h"

namespace cushrink::emulator {
namespace {

Warpgroup& warpgroup_of(const Warp& warp) {
  Warpgroup& group = warp.block->warpgroups[warp.index / warpgroup_warps];
  if (group.actor == 0) group.actor = warp.block->cluster->new_actor();
  return group;
}

// The compiler moves accumulators between registers, and a debug build keeps them in local memory.
bool only_moves(const Instruction& instruction) {
  if (instruction.spread == Spread::copies || instruction.spread == Spread::selects) return true;
  return instruction.writes && instruction.space != Space::global && instruction.space != Space::shared;
}

}  // namespace

Time begin_product(const Context& context, std::span<const Row> accumulators) {
  if (!context.check) return 0;
  InFlight& in_flight = context.warp.in_flight();
  in_flight.begun_products = in_flight.committed_products + 1;
  context.warp.awaits_products = true;
  context.frame.accumulators.resize(context.registers->size());
  for (const Row row : accumulators) context.frame.accumulators[row] = {in_flight.begun_products, context.site()};

  Races& races = context.launch.races;
  const Time number = races.begin_operation(Finding::Detail::missing_wgmma_wait);
  AsyncOperation& operation = races.operation(number);
  operation.signalled_lanes = all_lanes;
  operation.actor = warpgroup_of(context.warp).actor;
  operation.stamp = in_flight.committed_products;
  return number;
}

void commit_products(Context& context, const Instruction&) {
  ++context.warp.in_flight().committed_products;
  ++context.launch.signals;
  if (context.check) context.launch.races.tell(context.warp, all_lanes, warpgroup_of(context.warp).committed);
}

// One thread may hand a buffer back for its whole warpgroup after this, so the other warps must have read it.
void wait_for_products(Context& context, const Instruction& instruction) {
  Warp& warp = context.warp;
  InFlight& in_flight = warp.in_flight();
  if (in_flight.committed_products - in_flight.finished_products <= instruction.target) return;
  const std::uint32_t finished = in_flight.committed_products - instruction.target;
  for (Warp& other : warp.block->warps) {
    if (other.index / warpgroup_warps == warp.index / warpgroup_warps && other.alive != 0 &&
        other.in_flight().committed_products < finished)
      return retry_later(context, {Blockage::Cause::warpgroup});
  }
  warp.blockage = {};
  in_flight.finished_products = finished;
  warp.awaits_products = in_flight.begun_products > finished;
  if (!context.check) return;
  Warpgroup& group = warpgroup_of(warp);
  warp.knowledge.join(group.committed);
  warp.knowledge.clock.raise(group.actor, finished);
}

void watch_accumulators(const Context& context, const Instruction& instruction) {
  std::vector<Accumulator>& accumulators = context.frame.accumulators;
  if (accumulators.empty()) return;
  Accumulator latest;
  for (const Row row : std::span(instruction.sources).first(instruction.source_count)) {
    if (accumulators[row].group > latest.group) latest = accumulators[row];
  }
  if (latest.group > context.warp.in_flight().finished_products && !only_moves(instruction)) {
    const ThreadId thread = context.event(first_lane(context.lanes)).thread;
    context.launch.findings.report(
        Finding::Kind::async_race, {context.site(), thread, false}, {latest.product, thread, true},
        [] {
          return "A thread reads an accumulator of an asynchronous matrix product, with no wgmma.wait_group for it.";
        },
        {Finding::Detail::missing_wgmma_wait});
    latest = {};
  }
  for (const Row row : std::span(instruction.destinations).first(instruction.destination_count)) {
    if (row != no_row) accumulators[row] = latest;
  }
}

}  // namespace cushrink::emulator
