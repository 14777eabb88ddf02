#pragma once

#include <array>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "emulator/checker/findings.h"
#include "emulator/checker/knowledge.h"
#include "emulator/checker/meetings.h"
#include "emulator/machine/grid.h"
#include "emulator/machine/in_flight.h"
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

  std::vector<Accumulator> accumulators;  // By row. Empty until the first `wgmma`.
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

struct Block;
struct Cluster;

struct Warp {
  InFlight& in_flight() {
    if (!async_work) async_work = std::make_unique<InFlight>();
    return *async_work;
  }

  Block* block = nullptr;
  unsigned index = 0;
  ThreadId first_thread = 0;
  Lanes alive = 0;
  std::vector<Path> paths;
  Rows local;

  bool at_barrier = false;
  Lanes arrived_in_cluster = 0;
  Blockage blockage;
  SpinDetector spin;
  unsigned stalled_turns = 0;
  unsigned diverged_turns = 0;

  // What the lanes brought to a shuffle, a vote or the like.
  PerLane<Word> offered{};
  PerLane<Taint> offered_taints{};
  PerLane<Lanes> members{};
  Lanes exchanging = 0;

  std::unique_ptr<InFlight> async_work;  // Most warps have none.

  // For the checker.
  bool awaits_products = false;
  Meetings meetings;
  Meetings exchanges;  // Counts shuffles and votes too.
  Knowledge knowledge;
  PerLane<SiteId> last_store{};  // Since the last barrier.
};

struct Barrier {
  Lanes arrived = 0;  // One bit for each warp.
  Lanes waiting = 0;
  unsigned arrivals = 0;        // A warp that does not wait may arrive twice.
  unsigned expected_warps = 0;  // 0 for all that are alive.
  unsigned threads = 0;
  unsigned votes = 0;
  SiteId site = no_site;  // Of the first thread to arrive.
  ThreadId thread = 0;
  Knowledge knowledge;
};

// Two threads that waited at different instructions for one barrier.
struct Mismatch {
  Event later;
  Event first;
  Lanes alive = 0;  // The warps at that time.
};

struct Block {
  Block(std::size_t shared_bytes, bool check) : shared(Region::Use::shared, shared_bytes, check) {}

  Cluster* cluster = nullptr;
  unsigned rank = 0;
  Dim3 index;
  std::vector<Warp> warps;
  Lanes alive = 0;  // One bit for each warp.
  Region shared;
  std::array<Barrier, 16> barriers;
  std::map<std::size_t, Mbarrier> mbarriers;  // By their places in `shared`.
  std::map<unsigned, Warpgroup> warpgroups;

  // For the checker.
  std::optional<Mismatch> mismatch;
  Time met = 0;  // The latest barrier of all its threads.
  Time proxy_fenced = 0;
};

// Blocks that run together and reach each other's shared memory. Mostly there is only one.
struct Cluster {
  bool is_alive() const {
    return std::ranges::any_of(blocks, [](const Block& block) { return block.alive != 0; });
  }
  std::size_t thread_numbers() const { return block_count * max_block_threads; }
  bool holds(ThreadId thread) const { return thread - first_thread < thread_numbers(); }
  unsigned rank_of(ThreadId thread) const { return (thread - first_thread) / max_block_threads; }

  // The actors of a Clock are the whole blocks by rank, then the threads, then whatever works asynchronously.
  std::uint32_t actor_of(ThreadId thread) const {
    return block_count + rank_of(thread) * block_lanes + thread % max_block_threads;
  }
  std::uint32_t new_actor() { return block_count * (1 + block_lanes) + async_actors++; }

  std::vector<Block> blocks;
  unsigned block_count = 0;
  unsigned block_lanes = 0;  // The threads of a block, in whole warps.
  ThreadId first_thread = 0;
  std::uint64_t rounds = 0;  // In each, every warp has a turn.
  unsigned idle_rounds = 0;  // The latest ones, in which all its warps only waited for each other.

  // For the checker.
  Knowledge gathered;  // By the cluster's barrier.
  Knowledge completed;
  Time started = 0;
  Time first_operation = 0;
  std::uint32_t async_actors = 0;
  std::unordered_map<const std::byte*, Knowledge> flags;  // What goes with each that was written after a fence.
};

}  // namespace cushrink::emulator
