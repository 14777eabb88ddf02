#pragma once

#include <array>
#include <memory>
#include <vector>

#include "emulator/checker/meetings.h"
#include "emulator/machine/region.h"
#include "emulator/machine/rows.h"
#include "emulator/ptx/code.h"

namespace cushrink::emulator {

// One call of a function, by the lanes that made it together.
struct Frame {
  const Function* function = nullptr;
  const Body* body = nullptr;
  const Frame* caller = nullptr;
  Rows registers;
  SiteId first_site = no_site;
  std::size_t depth = 0;

  // Places in the warp's local memory: the variables, then the operands of calls.
  std::size_t local_begin = 0;
  std::size_t outgoing_begin = 0;
  std::size_t local_end = 0;

  std::size_t stack_bytes = 0;  // What a GPU would have used, with all callers.
};

// Lanes that run in lockstep. A warp's paths form a stack: a path waits, at the point where its lanes will meet again,
// for as long as a later one holds any of them.
struct Path {
  enum class Wait : std::uint8_t { none, barrier, collective, yielded };

  std::shared_ptr<Frame> frame;
  Lanes lanes = 0;
  std::uint32_t pc = 0;
  std::uint32_t stop = 0;  // The path ends when it gets here.
  Wait wait = Wait::none;

  const Instruction& instruction() const { return frame->body->instructions[pc]; }
};

// Tells a loop that waits for another thread by its reading the same values again and again.
class SpinDetector {
 public:
  void observe(SiteId site, Word signature) {
    Seen& seen = seen_[site % seen_.size()];
    seen = {signature, seen.signature == signature ? seen.repeats + 1 : 0};
    spinning |= seen.repeats >= patience;
  }

  bool spinning = false;

 private:
  static constexpr unsigned patience = 16;
  struct Seen {
    Word signature = 0;
    unsigned repeats = 0;
  };
  std::array<Seen, 7> seen_;
};

template <typename T>
using PerLane = std::array<T, warp_size>;

struct Block;

struct Warp {
  Block* block = nullptr;
  unsigned index = 0;
  ThreadId first_thread = 0;
  Lanes alive = 0;
  std::vector<Path> paths;
  Rows local;

  bool at_barrier = false;
  SpinDetector spin;
  unsigned stalled_turns = 0;
  unsigned diverged_turns = 0;

  // What the lanes brought to a shuffle, a vote or the like.
  PerLane<Word> offered{};
  PerLane<Taint> offered_taints{};
  PerLane<Lanes> members{};
  Lanes exchanging = 0;

  // For the checker.
  Meetings meetings;
  PerLane<Time> acquired{};
  PerLane<Time> fenced{};
  PerLane<SiteId> last_store{};  // Since the last barrier.
};

struct Barrier {
  Lanes arrived = 0;  // One bit for each warp.
  Lanes waiting = 0;
  unsigned expected_warps = 0;  // 0 for all that are alive.
  unsigned threads = 0;
  unsigned votes = 0;
  SiteId site = no_site;  // Of the first thread to arrive.
  ThreadId thread = 0;
};

struct Block {
  Block(std::size_t shared_bytes, bool check) : shared(Region::Use::shared, shared_bytes, check) {}

  Dim3 index;
  std::vector<Warp> warps;
  Lanes alive = 0;  // One bit for each warp.
  Region shared;
  std::array<Barrier, 16> barriers;

  // For the checker.

  Meetings meetings;
};

// The index of the n-th thread of a block, or of the n-th block of a grid.
inline Dim3 index_in(Dim3 extent, std::uint64_t n) {
  return {static_cast<std::uint32_t>(n % extent.x), static_cast<std::uint32_t>(n / extent.x % extent.y),
          static_cast<std::uint32_t>(n / extent.x / extent.y)};
}

}  // namespace cushrink::emulator
