#pragma once

#include <deque>
#include <unordered_map>

#include "emulator/checker/locks.h"
#include "emulator/machine/threads.h"

namespace cushrink::emulator {

class Launch;

// An asynchronous operation. It is over for a thread that waited for it, and for whoever comes after that thread.
struct AsyncOperation {
  Finding::Detail missing_wait = Finding::Detail::none;  // How a race with it is explained.
  Time issued = 0;
  // Its own thread may wait for it.
  Lanes waited_lanes = 0;
  Time waited = never;
  // Or it is over for those whose clock has passed `stamp` for `actor`.
  Lanes signalled_lanes = 0;
  std::uint32_t actor = 0;
  Time stamp = never;
  std::uint32_t barrier = 0;  // The actor of the mbarrier that it signals.
};

// Which accesses happen before which.
//
// The lanes of a warp and the barriers of a whole block are tracked exactly. All other synchronisation within a cluster
// is tracked with a vector clock for each warp. Between clusters one time stands in for the clock: an access is
// ordered before a thread if a fence published it, and the thread has since read a flag that was written after that
// fence. This can miss a race where unrelated flags are in play, but never invents one.
class Ordering {
 public:
  explicit Ordering(Launch& launch);

  Time now() const { return now_; }
  Time launch_start() const { return started_; }
  // False once a launch has synchronised so often that the time has run out.
  bool is_exact() const { return now_ < last_time; }
  Time tick() { return now_ += is_exact() ? 1 : 0; }

  // Before the cluster gets the numbers of its new threads.
  void start(Cluster& cluster);
  // For when the numbers of threads are used again.
  void forget_threads();

  void meet_in_warp(Warp& warp, Lanes lanes);
  // A shuffle or a vote is no fence. But a read that was done before it cannot see a write that comes after it.
  void exchange_in_warp(Warp& warp, Lanes lanes);
  void meet_in_block(Block& block);
  // Adds all that is ordered before these lanes.
  void tell(const Warp& warp, Lanes lanes, Knowledge& listener);

  void fence(Warp& warp, Lanes lanes, Scope scope, bool releases, bool acquires);
  // A read cannot see a write that follows from a later store of its thread, so an atomic store publishes reads.
  void publish_reads(Warp& warp, Lanes lanes);
  // True if the flag was written after a fence.
  bool read_flag(Warp& warp, const std::byte* flag, bool in_shared, bool acquires);
  void write_flag(Warp& warp, const std::byte* flag, bool in_shared);

  // The result stands in an AccessRecord in place of the time.
  Time begin_operation(Finding::Detail missing_wait);
  Time next_operation() const { return first_operation_ + operations_.size(); }
  AsyncOperation& operation(Time number) { return operations_[number - first_operation_]; }
  bool is_of_this_launch(const AccessRecord& record) const {
    return record.time >= (record.is_async() ? first_operation_ : started_);
  }

  // By the order of one thread, by a meeting of its warp, or by a barrier of its whole block.
  [[gnu::always_inline]] static bool met(const AccessRecord& earlier, const Warp& warp, unsigned lane) {
    const ThreadId thread = warp.first_thread + lane;
    if (!in_one_block(earlier.thread, thread)) return false;
    if (earlier.thread == thread) return !earlier.is_async();
    if (earlier.time < warp.block->met) return true;
    return in_one_warp(earlier.thread, thread) &&
           earlier.time < (earlier.writes ? warp.meetings : warp.exchanges).last(lane, earlier.thread % warp_size);
  }
  // By any other way. For a record that is not asynchronous.
  bool learnt(const AccessRecord& earlier, const Warp& warp) const;
  // An asynchronous access as the warp sees it: of time 0 if it is known to be over, as an access of its own thread
  // if that has waited for it, and otherwise unchanged.
  AccessRecord settle(AccessRecord earlier, const Warp& warp, bool in_shared);
  // Whether a fence followed the access, whatever its scope.
  bool was_fenced(const AccessRecord& earlier) const;

  Locks locks;

 private:
  static constexpr Time last_time = first_async_time - 1;

  // What was done before these times can be handed to another cluster through a flag.
  struct Published {
    Time reads = 0;
    Time within_cluster = 0;
    Time writes = 0;
  };
  enum class Reach : std::uint8_t { reads, cluster, device };

  void publish(Warp& warp, Lanes lanes, Reach reach);
  Time published(ThreadId thread, Time Published::* what) const;

  Launch& launch_;
  Time& now_;
  Time started_;
  Time first_operation_;
  std::deque<AsyncOperation> operations_;
  std::unordered_map<ThreadId, PerLane<Published>> published_by_warp_;
  std::unordered_map<ThreadId, Published> published_by_block_;
  std::unordered_map<const std::byte*, Time> released_;  // The latest fence before a write to this global flag.
};

}  // namespace cushrink::emulator
