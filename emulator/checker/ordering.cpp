#include "emulator/checker/ordering.h"

#include "emulator/machine/launch.h"

namespace cushrink::emulator {
namespace {

// What the lanes know of each lane of their warp.
PerLane<Time> known_lanes(const Warp& warp, Lanes lanes, Time now) {
  PerLane<Time> times{};
  for (const unsigned other : LanesOf{~lanes}) {
    for (const unsigned lane : LanesOf{lanes}) times[other] = std::max(times[other], warp.exchanges.last(lane, other));
  }
  for (const unsigned lane : LanesOf{lanes}) times[lane] = now;
  return times;
}

void add_own_past(Clock& clock, const Warp& warp, Lanes lanes, Time now) {
  const Block& block = *warp.block;
  const PerLane<Time> times = known_lanes(warp, lanes, now);
  const std::size_t first = block.cluster->actor_of(warp.first_thread);
  clock.raise(block.rank, block.met);
  for (unsigned lane = warp_size; lane-- > 0;) {
    if (times[lane] > block.met) clock.raise(first + lane, times[lane]);
  }
}

void meet(Meetings& meetings, const Warp& warp, Lanes lanes, Time now) {
  if (lanes == warp.alive) {
    meetings.meet_all(now);
  } else {
    meetings.meet(lanes, now);
  }
}

}  // namespace

Ordering::Ordering(Launch& launch) : launch_(launch), now_(launch.machine.now) {
  Machine& machine = launch.machine;
  if (now_ > last_time / 4 || machine.next_operation - first_async_time > last_time / 4) {
    machine.memory.forget_histories();
    now_ = 0;
    machine.next_operation = first_async_time;
  }
  started_ = tick();
  first_operation_ = machine.next_operation;
}

void Ordering::start(Cluster& cluster) {
  if (locks.any_held()) locks.forget(cluster.first_thread, cluster.first_thread + cluster.thread_numbers() - 1);
  cluster.started = tick();
  cluster.async_actors = 0;
  cluster.gathered = cluster.completed = {};
  cluster.first_operation = next_operation();
  if (!cluster.flags.empty()) cluster.flags = decltype(cluster.flags){};
  for (Block& block : cluster.blocks) block.met = now_;
}

void Ordering::forget_threads() {
  launch_.machine.memory.forget_histories();
  published_by_warp_.clear();
  published_by_block_.clear();
  locks = {};
}

void Ordering::meet_in_warp(Warp& warp, Lanes lanes) {
  exchange_in_warp(warp, lanes);
  meet(warp.meetings, warp, lanes, now_);
}

void Ordering::exchange_in_warp(Warp& warp, Lanes lanes) { meet(warp.exchanges, warp, lanes, tick()); }

void Ordering::meet_in_block(Block& block) {
  block.met = tick();
  Knowledge all;
  for (const Warp& warp : block.warps) {
    if (!warp.knowledge.empty()) all.join(warp.knowledge);
  }
  if (all.empty()) return;
  for (Warp& warp : block.warps) warp.knowledge = all;
}

void Ordering::tell(const Warp& warp, Lanes lanes, Knowledge& listener) {
  listener.join(warp.knowledge);
  add_own_past(listener.clock, warp, lanes, tick());
}

void Ordering::publish(Warp& warp, Lanes lanes, Reach reach) {
  const auto raise = [&](Published& times, Time time) {
    times.reads = std::max(times.reads, time);
    if (reach >= Reach::cluster) times.within_cluster = std::max(times.within_cluster, time);
    if (reach == Reach::device) times.writes = std::max(times.writes, time);
  };
  warp.knowledge.latest_fence = tick();
  raise(published_by_block_[warp.first_thread / max_block_threads], warp.block->met);
  const PerLane<Time> times = known_lanes(warp, lanes, now_);
  PerLane<Published>& own = published_by_warp_[warp.first_thread / warp_size];
  for (unsigned lane = 0; lane < warp_size; ++lane) raise(own[lane], times[lane]);

  const Clock& clock = warp.knowledge.clock;
  if (clock.empty()) return;
  for (const Block& block : warp.block->cluster->blocks) {
    Published& whole = published_by_block_[block.warps[0].first_thread / max_block_threads];
    raise(whole, clock.at(block.rank));
    for (const Warp& other : block.warps) {
      const std::size_t first = block.cluster->actor_of(other.first_thread);
      PerLane<Published>* entry = nullptr;
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        if (clock.at(first + lane) <= whole.writes) continue;
        if (entry == nullptr) entry = &published_by_warp_[other.first_thread / warp_size];
        raise((*entry)[lane], clock.at(first + lane));
      }
    }
  }
}

void Ordering::publish_reads(Warp& warp, Lanes lanes) { publish(warp, lanes, Reach::reads); }

void Ordering::fence(Warp& warp, Lanes lanes, Scope scope, bool releases, bool acquires) {
  Knowledge& knowledge = warp.knowledge;
  if (releases) {
    publish(warp, lanes, scope == Scope::device ? Reach::device : Reach::cluster);
    knowledge.fenced.join(knowledge.clock);
    add_own_past(knowledge.fenced, warp, lanes, now_);
  }
  if (!acquires) return;
  if (scope == Scope::device) knowledge.acquired = knowledge.seen;
  for (const unsigned lane : LanesOf{locks.any_held() ? lanes : 0}) locks.fence(warp.first_thread + lane, scope, now_);
}

bool Ordering::read_flag(Warp& warp, const std::byte* flag, bool in_shared, bool acquires) {
  Knowledge& knowledge = warp.knowledge;
  const auto& nearby = warp.block->cluster->flags;
  const auto near = nearby.empty() ? nearby.end() : nearby.find(flag);
  if (near != nearby.end()) knowledge.join(near->second);
  const auto far = in_shared || released_.empty() ? released_.end() : released_.find(flag);
  if (far == released_.end()) return near != nearby.end();
  knowledge.seen = std::max(knowledge.seen, far->second);
  if (acquires) knowledge.acquired = std::max(knowledge.acquired, far->second);
  return true;
}

void Ordering::write_flag(Warp& warp, const std::byte* flag, bool in_shared) {
  const Knowledge& knowledge = warp.knowledge;
  if (knowledge.latest_fence == 0) return;
  const Time time = std::max(knowledge.latest_fence, knowledge.seen);
  if (in_shared || !knowledge.fenced.empty()) {
    warp.block->cluster->flags[flag].join({.clock = knowledge.fenced, .seen = time, .acquired = knowledge.acquired});
  }
  if (in_shared) return;
  Time& released = released_[flag];
  released = std::max(released, time);
}

Time Ordering::published(ThreadId thread, Time Published::* what) const {
  const auto block = published_by_block_.find(thread / max_block_threads);
  const auto warp = published_by_warp_.find(thread / warp_size);
  return std::max(block == published_by_block_.end() ? 0 : block->second.*what,
                  warp == published_by_warp_.end() ? 0 : warp->second[thread % warp_size].*what);
}

bool Ordering::was_fenced(const AccessRecord& earlier) const {
  return earlier.time < published(earlier.thread, &Published::within_cluster);
}

bool Ordering::learnt(const AccessRecord& earlier, const Warp& warp) const {
  const Cluster& cluster = *warp.block->cluster;
  const Knowledge& knowledge = warp.knowledge;
  if (cluster.holds(earlier.thread) && (earlier.time < knowledge.clock.at(cluster.actor_of(earlier.thread)) ||
                                        earlier.time < knowledge.clock.at(cluster.rank_of(earlier.thread))))
    return true;
  return earlier.time < knowledge.seen &&
         earlier.time < published(earlier.thread, earlier.writes ? &Published::writes : &Published::reads);
}

Time Ordering::begin_operation(Finding::Detail missing_wait) {
  operations_.push_back({missing_wait, now_});
  return launch_.machine.next_operation++;
}

AccessRecord Ordering::settle(AccessRecord earlier, const Warp& warp, bool in_shared) {
  const Cluster& cluster = *warp.block->cluster;
  if (earlier.time < (in_shared ? cluster.first_operation : first_operation_)) return {};
  const AsyncOperation& done = operation(earlier.time);
  const unsigned lane = earlier.thread % warp_size;
  const bool signalled = has_lane(done.signalled_lanes, lane);
  const bool nearby = cluster.holds(earlier.thread);
  if (signalled && nearby && done.stamp < warp.knowledge.clock.at(done.actor)) return {};
  if (has_lane(done.waited_lanes, lane)) {
    earlier.time = done.waited;
  } else if (signalled && !nearby) {
    earlier.time = done.issued;  // The clock that would tell more belongs to its own cluster.
  }
  return earlier;
}

}  // namespace cushrink::emulator
