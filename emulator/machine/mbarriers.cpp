#include "emulator/machine/mbarriers.h"

#include "emulator/machine/access.h"
#include "emulator/machine/blocking.h"

namespace cushrink::emulator {
namespace {

constexpr unsigned mbarrier_bytes = 8;

struct MbarrierPlace {
  Block& block;
  std::size_t offset;
};

MbarrierPlace locate_mbarrier(const Context& context, unsigned lane, Address address) {
  const Place place = Access(context, mbarrier_bytes, true).locate(address, lane);
  for (Block& block : context.warp.block->cluster->blocks) {
    if (place.region == &block.shared) return {block, place.offset};
  }
  context.launch.findings.report(Finding::Kind::out_of_bounds, context.event(lane), {},
                                 [] { return "A thread uses an mbarrier that is not in shared memory."; });
  throw Halt{Status::illegal_address};
}

void show_to_checker(const Context& context, unsigned lane, MbarrierPlace place, Races::Manner manner) {
  if (context.check)
    context.launch.races.access(context, lane, {&place.block.shared, place.offset, mbarrier_bytes}, manner);
}

void run_deferred(Mbarrier& barrier) {
  const std::function<void()> work = std::move(barrier.deferred.front());
  barrier.deferred.pop_front();
  work();
}

// What is meant for the next phase must not count for one that only waits for work which was put off.
void catch_up(Mbarrier& barrier) {
  while (barrier.pending == 0 && !barrier.deferred.empty()) run_deferred(barrier);
}

void end_phase_if_complete(Launch& launch, Mbarrier& barrier) {
  ++launch.signals;
  if (barrier.pending != 0 || barrier.pending_bytes != 0) return;
  ++barrier.phase;
  barrier.pending = barrier.expected;
  barrier.gathered.clock.raise(barrier.actor, barrier.phase);
  barrier.completed = barrier.gathered;
}

}  // namespace

void set_up_mbarrier(const Context& context, unsigned lane, Address address, std::uint32_t count) {
  const MbarrierPlace place = locate_mbarrier(context, lane, address);
  show_to_checker(context, lane, place, {.writes = true});
  place.block.shared.write_taint(place.offset, mbarrier_bytes, {});
  Mbarrier& barrier = place.block.mbarriers[place.offset];
  while (!barrier.deferred.empty()) run_deferred(barrier);
  const Event event = context.event(lane);
  barrier = {.expected = count,
             .pending = count,
             .actor = place.block.cluster->new_actor(),
             .set_up_at = event.site,
             .set_up_by = event.thread};
  ++context.launch.signals;
}

void invalidate_mbarrier(const Context& context, unsigned lane, Address address) {
  const MbarrierPlace place = locate_mbarrier(context, lane, address);
  const auto found = place.block.mbarriers.find(place.offset);
  if (found == place.block.mbarriers.end()) return;
  while (!found->second.deferred.empty()) run_deferred(found->second);
  place.block.mbarriers.erase(found);
}

bool await_set_up(Context& context, unsigned lane, Address address) {
  const MbarrierPlace place = locate_mbarrier(context, lane, address);
  if (place.block.mbarriers.contains(place.offset)) return true;
  retry_later(context, {Blockage::Cause::mbarrier_set_up});
  return false;
}

Mbarrier& use_mbarrier(const Context& context, unsigned lane, Address address) {
  const MbarrierPlace place = locate_mbarrier(context, lane, address);
  show_to_checker(context, lane, place, {.strength = Strength::atomic});
  return place.block.mbarriers.at(place.offset);
}

void expect_bytes(Mbarrier& barrier, std::uint32_t bytes) {
  catch_up(barrier);
  barrier.pending_bytes += bytes;
}

void complete_bytes(Launch& launch, Mbarrier& barrier, std::uint32_t bytes) {
  barrier.pending_bytes -= bytes;
  end_phase_if_complete(launch, barrier);
}

void arrive_on(Launch& launch, Mbarrier& barrier, std::uint32_t count, Event event) {
  catch_up(barrier);
  if (count > barrier.pending) {
    launch.findings.report(Finding::Kind::async_race, event, {barrier.set_up_at, barrier.set_up_by, true},
                           [] { return "More threads arrive on an mbarrier than its phase expects."; },
                           {Finding::Detail::wrong_phase});
    throw Halt{Status::launch_failure};
  }
  barrier.pending -= count;
  end_phase_if_complete(launch, barrier);
}

void defer(const Launch& launch, Mbarrier& barrier, std::function<void()> work) {
  barrier.deferred.push_back(std::move(work));
  if (launch.request.reversed) run_deferred(barrier);
}

void signal_when_done(const Context& context, Mbarrier& barrier, const IssuedCopy& copy, std::uint32_t bytes) {
  Launch& launch = context.launch;
  ++launch.signals;
  if (copy.writing != 0) {
    AsyncOperation& operation = launch.races.operation(copy.writing);
    operation.signalled_lanes = all_lanes;
    operation.actor = operation.barrier = barrier.actor;
  }
  defer(launch, barrier, [&launch, &barrier, copy, bytes] {
    copy.payload->deliver();
    if (copy.writing != 0) launch.races.operation(copy.writing).stamp = barrier.phase;
    complete_bytes(launch, barrier, bytes);
  });
}

bool test_phase(const Context& context, unsigned lane, Address address, unsigned parity) {
  Mbarrier& barrier = use_mbarrier(context, lane, address);
  while (barrier.phase % 2 == parity && !barrier.deferred.empty()) run_deferred(barrier);
  Warp& warp = context.warp;
  if (barrier.phase % 2 == parity) {
    note_blockage(context,
                  {.cause = Blockage::Cause::mbarrier_phase, .offset = locate_mbarrier(context, lane, address).offset});
    return false;
  }
  warp.blockage = {};
  if (!context.check) return true;
  warp.knowledge.join(barrier.completed);
  InFlight::Wait& latest = warp.in_flight().latest_waits[barrier.actor];
  latest = {barrier.phase, latest.phase == barrier.phase};
  return true;
}

}  // namespace cushrink::emulator
