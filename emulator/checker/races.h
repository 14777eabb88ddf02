#pragma once

#include <unordered_map>

#include "emulator/machine/threads.h"

namespace cushrink::emulator {

class Launch;

// Finds two accesses to one location, one of them a write, that nothing orders.
//
// Barriers and warp collectives are tracked exactly. Fences and flags are tracked with one clock instead of a vector
// of them: an access is ordered before a thread if a fence published it, and the thread has since read a flag that was
// written after that fence. This can miss a race where unrelated flags are in play, but never invents one.
class Races {
 public:
  explicit Races(Launch& launch);

  void start(Block& block);
  void access(const Context& context, const Instruction& instruction, Lanes lanes, Region& region,
              const PerLane<std::size_t>& offsets);
  // A read cannot see a write that follows from a later store of its thread, so an atomic store publishes reads.
  enum class Reach : std::uint8_t { reads, block, device };
  void fence(const Context& context, Reach reach);
  void meet_in_warp(Warp& warp, Lanes lanes);
  void meet_in_block(Block& block, const Barrier& barrier);

 private:
  // What was done before these times can be handed to another thread through a flag.
  struct Published {
    Time to_block = 0;
    Time to_device = 0;
    Time reads = 0;
  };

  bool pass_flag(const Instruction& instruction, Warp& warp, unsigned lane, const std::byte* flag);
  bool ordered(const AccessRecord& earlier, const Warp& warp, unsigned lane) const;
  bool published(const AccessRecord& earlier, bool same_block) const;
  void report(const AccessRecord& earlier, const AccessRecord& access, bool shared);

  Launch& launch_;
  Time& now_;
  Time started_;
  std::unordered_map<ThreadId, PerLane<Published>> published_by_warp_;
  std::unordered_map<ThreadId, Published> published_by_block_;
  std::unordered_map<const std::byte*, Time> released_;  // The latest fence before a write to this flag.
};

}  // namespace cushrink::emulator
