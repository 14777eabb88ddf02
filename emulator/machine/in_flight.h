#pragma once

#include <array>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "emulator/checker/knowledge.h"
#include "emulator/machine/rows.h"

// The state of asynchronous work.
namespace cushrink::emulator {

template <typename T>
using PerLane = std::array<T, warp_size>;

// The bytes that an asynchronous copy has yet to move.
class Payload {
 public:
  void add(unsigned lane, std::byte* to, const std::byte* from, std::size_t bytes) {
    pieces_.push_back({to, from, static_cast<std::uint32_t>(bytes), lane});
    due_ |= lane_bit(lane);
  }

  void deliver(Lanes lanes = all_lanes) {
    if ((due_ & lanes) == 0) return;
    for (const Piece& piece : pieces_) {
      if (has_lane(due_ & lanes, piece.lane)) std::memmove(piece.to, piece.from, piece.bytes);
    }
    due_ &= ~lanes;
    if (due_ == 0) pieces_ = std::vector<Piece>{};
  }

 private:
  struct Piece {
    std::byte* to;
    const std::byte* from;
    std::uint32_t bytes;
    unsigned lane;
  };

  std::vector<Piece> pieces_;
  Lanes due_ = 0;
};

// One copying instruction of a warp.
struct IssuedCopy {
  std::shared_ptr<Payload> payload;
  // For the checker, its operations on the two sides. 0 without one.
  Time reading = 0;
  Time writing = 0;
};

// The copies that a warp's lanes have not yet waited for, by the groups in which they committed them.
struct CopyGroups {
  struct Entry : IssuedCopy {
    Lanes unwaited = 0;
    Lanes unsignalled = 0;  // No mbarrier has been told of these.
    PerLane<std::uint32_t> group;
    Lanes read = 0;  // These lanes have waited for the reading of this entry and of all before it.
  };

  std::deque<Entry> entries;
  PerLane<std::uint32_t> commits{};
  std::size_t signalled = 0;  // So many at the front have no unsignalled lanes.
};

// What a warp has under way.
struct InFlight {
  CopyGroups copies;
  CopyGroups bulk_copies;
  std::uint32_t copy_actor = 0;
  std::vector<std::shared_ptr<Payload>> latest_signalled;

  // Groups of `wgmma`, counted from the start.
  std::uint32_t begun_products = 0;
  std::uint32_t committed_products = 0;
  std::uint32_t finished_products = 0;

  struct Wait {
    std::uint32_t phase = 0;
    bool in_vain = false;  // It passed although no phase had ended since the one before.
  };
  std::map<std::uint32_t, Wait> latest_waits;  // By Mbarrier::actor.
};

// A register that a `wgmma` writes.
struct Accumulator {
  std::uint32_t group = 0;  // It holds its value once so many groups have finished.
  SiteId product = no_site;
};

constexpr unsigned warpgroup_warps = 4;

// The warps that compute a `wgmma` together.
struct Warpgroup {
  std::uint32_t actor = 0;
  Knowledge committed;
};

// The object behind eight bytes of shared memory.
struct Mbarrier {
  std::uint32_t expected = 0;
  std::int64_t pending = 0;
  std::int64_t pending_bytes = 0;
  std::uint32_t phase = 0;
  // Asynchronous work that signals it. This is put off until a thread waits in vain.
  std::deque<std::function<void()>> deferred;

  // For the checker.
  std::uint32_t actor = 0;
  SiteId set_up_at = no_site;
  ThreadId set_up_by = 0;
  Knowledge gathered;
  Knowledge completed;
};

// Why a warp last failed to get past a wait that only its own cluster can end.
struct Blockage {
  enum class Cause : std::uint8_t { none, mbarrier_phase, mbarrier_set_up, cluster_barrier, warpgroup };

  Cause cause = Cause::none;
  SiteId site = no_site;
  unsigned lane = 0;
  std::uint64_t round = 0;  // Of its cluster.
  std::size_t offset = 0;   // Of the mbarrier.
};

}  // namespace cushrink::emulator
