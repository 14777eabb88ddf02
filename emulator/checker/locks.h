#pragma once

#include <map>
#include <optional>

#include "emulator/checker/history.h"
#include "emulator/finding.h"

namespace cushrink::emulator {

// Finds a lock that is taken with no fence after it. The order of one run hides this if the thread at fault comes
// first, but two threads that take a flag from the same value could have come in either order.
class Locks {
 public:
  bool any_held() const { return !held_.empty(); }

  // For a compare-and-swap that changes the flag.
  void take(ThreadId thread, const std::byte* flag, Word free_value, Time now) {
    held_[thread] = {flag, free_value, now};
  }

  void fence(ThreadId thread, Scope scope, Time now) {
    const auto found = held_.find(thread);
    if (found == held_.end()) return;
    Section& section = found->second;
    section.fenced = std::min(section.fenced, now);
    if (scope != Scope::block) section.fenced_widely = std::min(section.fenced_widely, now);
  }

  // For any other write to a flag.
  void release(ThreadId thread, const std::byte* flag, Time now) {
    const auto found = held_.find(thread);
    if (found == held_.end() || found->second.flag != flag) return;
    found->second.released = now;
    latest_[{flag, thread}] = found->second;
    held_.erase(found);
  }

  // For threads that have ended.
  void forget(ThreadId first, ThreadId last) { held_.erase(held_.lower_bound(first), held_.upper_bound(last)); }

  // What is wrong, if both accesses were made under one lock and either came before its thread's fence.
  std::optional<Finding::Detail> flaw(const AccessRecord& earlier, ThreadId thread, Time now) const {
    const auto mine = held_.find(thread);
    if (mine == held_.end()) return std::nullopt;
    const auto found = latest_.find({mine->second.flag, earlier.thread});
    if (found == latest_.end()) return std::nullopt;
    const Section& own = mine->second;
    const Section& other = found->second;
    if (own.free_value != other.free_value || earlier.time < other.taken || earlier.time > other.released)
      return std::nullopt;
    if (earlier.time < other.fenced || now < own.fenced) return Finding::Detail::missing_fence;
    if (!in_one_block(earlier.thread, thread) && (earlier.time < other.fenced_widely || now < own.fenced_widely))
      return Finding::Detail::narrow_scope;
    return std::nullopt;
  }

 private:
  struct Section {
    const std::byte* flag = nullptr;
    Word free_value = 0;
    Time taken = 0;
    Time fenced = never;
    Time fenced_widely = never;
    Time released = never;
  };

  std::map<ThreadId, Section> held_;
  std::map<std::pair<const std::byte*, ThreadId>, Section> latest_;
};

}  // namespace cushrink::emulator
