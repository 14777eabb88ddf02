#pragma once

#include <array>
#include <cstdint>

#include "emulator/ptx/types.h"

namespace cushrink::emulator {

struct Context;
struct Instruction;

// Does an instruction's work for the active lanes.
using Handler = void (*)(Context&, const Instruction&);

// Row 0 of every function takes the results that nobody wants, and stands for an absent operand.
constexpr Row no_row = 0;

enum class Flow : std::uint8_t {
  next,
  branch,          // To `target`.
  indexed_branch,  // Through Body::branch_tables[target].
  call,            // Body::calls[target].
  barrier,
  collective,  // Waits for the lanes that its last source names, then runs its handler.
  exit,
  trap,
  refuse,  // Body::refusals[target].
};

// How the undefined bits of the sources reach the result.
enum class Spread : std::uint8_t {
  computes,  // Any of them spoils the whole result.
  copies,    // A move between registers, which does not count as a read.
  selects,   // Each result bit is a source bit, or an AND or OR of some. Instruction::controls choose which.
  merges,    // Each result bit depends on the same bit of every source.
  handled,   // The handler sees to it.
};

enum class Rounding : std::uint8_t { nearest, zero, down, up, nearest_away };

// What a memory access promises to other threads.
enum class Strength : std::uint8_t { plain, volatile_access, atomic };

// The threads with which an atomic operation or a fence synchronises.
enum class Scope : std::uint8_t { block, cluster, device };

// What an `atom` or `red` does with the value that it finds.
enum class Update : std::uint8_t { none, combine, exchange, compare };

// The modifiers that decide an instruction's result.
struct Mode {
  Type type;
  Type from;  // The sources' type, where it differs.
  Rounding rounding = Rounding::nearest;
  std::uint8_t variant = 0;  // Its meaning is the handler's.
  std::uint8_t combine = 0;  // The truth table that joins a comparison to a third operand.
  bool flush = false;        // .ftz
  bool saturate = false;
  bool relu = false;
  bool negate = false;  // The predicate source is written `!p`.
};

struct Instruction {
  Handler run = nullptr;
  Handler inner = nullptr;  // For a `run` that wraps another handler.
  Flow flow = Flow::next;
  Spread spread = Spread::computes;
  std::uint8_t controls = 0;  // One bit for each source.
  std::uint8_t destination_count = 0;
  std::uint8_t source_count = 0;
  bool guard_negated = false;
  Row guard = no_row;
  std::array<Row, 8> destinations{};
  std::array<Row, 12> sources{};
  Mode mode;

  // A memory access has its address in sources[0].
  Space space = Space::generic;
  Strength strength = Strength::plain;
  std::uint8_t elements = 1;
  bool writes = false;
  bool releases = false;
  bool acquires = false;
  Scope scope = Scope::device;
  Update update = Update::none;
  bool non_coherent = false;       // It goes through the read-only cache.
  bool sets_up_barrier = false;    // mbarrier.init
  bool part_of_aggregate = false;  // One of several stores that copy a struct, padding and all.
  std::int64_t offset = 0;

  bool aligned = false;         // A barrier that all threads must reach at the same instruction.
  bool only_exchanges = false;  // A collective that does not order memory.
  std::uint32_t target = 0;
  std::uint32_t join = 0;      // The immediate post-dominator, where diverged lanes meet again.
  std::uint32_t position = 0;  // In Body::positions.
};

}  // namespace cushrink::emulator
