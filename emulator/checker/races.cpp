#include "emulator/checker/races.h"

#include "emulator/machine/launch.h"

namespace cushrink::emulator {
namespace {

bool in_one_block(ThreadId a, ThreadId b) { return (a ^ b) < max_block_threads; }
bool in_one_warp(ThreadId a, ThreadId b) { return (a ^ b) < warp_size; }

// Of three accesses that are not ordered, the two whose threads are farthest apart are the likeliest to race later.
template <typename Ordered>
[[gnu::always_inline]] inline void remember(Cell& cell, const AccessRecord& access, const Ordered& ordered) {
  auto& [first, second] = cell.others;
  if (ordered(first)) {
    first = access;
  } else if ((access.thread ^ first.thread) >= (second.thread ^ first.thread) || ordered(second)) {
    second = access;
  }
}

// Atomics are made for this. Volatile accesses count when one thread waits for another's flag, but not when two
// threads write, nor when the lanes of a warp pass values without a fence and trust to lockstep.
bool is_signalling(const AccessRecord& earlier, const AccessRecord& access, const Warp& warp) {
  const auto [weaker, stronger] = std::minmax({Strength(earlier.strength), Strength(access.strength)});
  if (weaker == Strength::plain) return false;
  if (stronger == Strength::atomic) return true;
  if (earlier.writes && access.writes) return false;
  const ThreadId writer = earlier.writes ? earlier.thread : access.thread;
  return !in_one_warp(earlier.thread, access.thread) || warp.fenced[writer % warp_size] != 0;
}

}  // namespace

Races::Races(Launch& launch) : launch_(launch), now_(launch.machine.now) {
  if (now_ > Time{1} << 31) {
    launch.machine.memory.forget_histories();
    now_ = 0;
  }
  started_ = ++now_;
}

void Races::start(Block& block) { block.meetings.meet_all(++now_); }

bool Races::published(const AccessRecord& earlier, bool same_block) const {
  const auto covers = [&](const Published& times) {
    return earlier.time < (!earlier.writes ? times.reads : same_block ? times.to_block : times.to_device);
  };
  const auto block = published_by_block_.find(earlier.thread / max_block_threads);
  if (block != published_by_block_.end() && covers(block->second)) return true;
  const auto warp = published_by_warp_.find(earlier.thread / warp_size);
  return warp != published_by_warp_.end() && covers(warp->second[earlier.thread % warp_size]);
}

inline bool Races::ordered(const AccessRecord& earlier, const Warp& warp, unsigned lane) const {
  const ThreadId thread = warp.first_thread + lane;
  if (earlier.thread == thread) return true;
  const bool same_block = in_one_block(earlier.thread, thread);
  if (same_block) {
    if (earlier.time < warp.block->meetings.last(warp.index, earlier.thread % max_block_threads / warp_size))
      return true;
    if (in_one_warp(earlier.thread, thread) && earlier.time < warp.meetings.last(lane, earlier.thread % warp_size))
      return true;
  }
  return earlier.time < warp.acquired[lane] && published(earlier, same_block);
}

void Races::report(const AccessRecord& earlier, const AccessRecord& access, bool shared) {
  const auto kind = shared ? Finding::Kind::shared_race : Finding::Kind::global_race;
  launch_.findings.report(kind, {access.site, access.thread}, {earlier.site, earlier.thread}, [&] {
    const char* const other = in_one_warp(earlier.thread, access.thread)    ? "another lane of its warp"
                              : in_one_block(earlier.thread, access.thread) ? "a thread of another warp"
                                                                            : "a thread of another block";
    return std::string("A thread ") + (access.writes ? "writes " : "reads ") + (shared ? "shared" : "global") +
           " memory that " + other + (earlier.writes ? " wrote" : " read") + ", with no synchronisation between them.";
  });
}

// True if the thread reads a flag that was written after a fence.
bool Races::pass_flag(const Instruction& instruction, Warp& warp, unsigned lane, const std::byte* flag) {
  const auto found = instruction.destination_count != 0 ? released_.find(flag) : released_.end();
  const bool acquires = found != released_.end();
  if (acquires) warp.acquired[lane] = std::max(warp.acquired[lane], found->second);
  if (instruction.writes && warp.fenced[lane] != 0) {
    Time& released = released_[flag];
    released = std::max({released, warp.fenced[lane], warp.acquired[lane]});
  }
  return acquires;
}

void Races::access(const Context& context, const Instruction& instruction, Lanes lanes, Region& region,
                   const PerLane<std::size_t>& offsets) {
  if (region.use == Region::Use::constant || region.use == Region::Use::parameters ||
      region.use == Region::Use::scratch)
    return;
  Warp& warp = context.warp;
  const bool shared = region.use == Region::Use::shared;
  const Time horizon = shared ? warp.block->meetings.last_of_all() : started_;
  const unsigned bytes = instruction.mode.type.bytes() * instruction.elements;
  const bool writes = instruction.writes;
  AccessRecord access{0, now_, context.site(), static_cast<unsigned>(instruction.strength), writes};
  for (const unsigned lane : LanesOf{lanes}) {
    access.thread = warp.first_thread + lane;
    const bool acquires =
        instruction.strength != Strength::plain && pass_flag(instruction, warp, lane, region.data + offsets[lane]);
    if (shared && offsets[lane] < reserved_shared_bytes) continue;
    const auto is_ordered = [&](const AccessRecord& earlier) {
      return earlier.time < horizon || ordered(earlier, warp, lane);
    };
    // A thread that has read a flag comes after the atomic writes that made it, and may reset it.
    const auto check = [&](AccessRecord& earlier) {
      if (is_ordered(earlier)) return true;
      if (!is_signalling(earlier, access, warp)) {
        report(earlier, access, shared);
      } else if (acquires && earlier.writes) {
        earlier.time = 0;
      }
      return earlier.time == 0;
    };
    region.history.for_each_cell(offsets[lane], bytes, [&](Cell& cell) {
      const bool follows_write = cell.write.time < horizon || check(cell.write);
      for (AccessRecord& other : cell.others) {
        if ((writes || other.writes) && other.time >= horizon) check(other);
      }
      if (!writes) return remember(cell, access, is_ordered);
      if (!follows_write) remember(cell, cell.write, is_ordered);
      cell.write = access;
    });
    if (writes) warp.last_store[lane] = access.site;
  }
}

void Races::fence(const Context& context, Reach reach) {
  const auto publish = [&](Published& times, Time time) {
    times.reads = std::max(times.reads, time);
    if (reach >= Reach::block) times.to_block = std::max(times.to_block, time);
    if (reach == Reach::device) times.to_device = std::max(times.to_device, time);
  };
  Warp& warp = context.warp;
  ++now_;
  publish(published_by_block_[warp.first_thread / max_block_threads], warp.block->meetings.last_of_all());
  PerLane<Published>& lanes = published_by_warp_[warp.first_thread / warp_size];
  for (const unsigned lane : LanesOf{context.lanes}) {
    warp.fenced[lane] = now_;
    for (unsigned other = 0; other < warp_size; ++other) {
      publish(lanes[other], other == lane ? now_ : warp.meetings.last(lane, other));
    }
  }
}

void Races::meet_in_warp(Warp& warp, Lanes lanes) {
  ++now_;
  if (lanes == warp.alive) {
    warp.meetings.meet_all(now_);
  } else {
    warp.meetings.meet(lanes, lanes, now_);
  }
  if (released_.empty()) return;
  Time acquired = 0;
  for (const unsigned lane : LanesOf{lanes}) acquired = std::max(acquired, warp.acquired[lane]);
  for (const unsigned lane : LanesOf{lanes}) warp.acquired[lane] = acquired;
}

void Races::meet_in_block(Block& block, const Barrier& barrier) {
  ++now_;
  if ((block.alive & ~barrier.waiting) == 0) {
    block.meetings.meet_all(now_);
  } else {
    block.meetings.meet(barrier.arrived, barrier.waiting, now_);
  }
  if (released_.empty()) return;
  Time acquired = 0;
  for (const unsigned warp : LanesOf{barrier.arrived})
    acquired = std::max(acquired, std::ranges::max(block.warps[warp].acquired));
  for (const unsigned warp : LanesOf{barrier.waiting}) block.warps[warp].acquired.fill(acquired);
}

}  // namespace cushrink::emulator
