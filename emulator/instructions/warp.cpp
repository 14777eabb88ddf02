#include "emulator/checker/undefined.h"
#include "emulator/instructions/integer.h"
#include "emulator/instructions/table.h"

// The handlers of collectives run when all their lanes have arrived: see machine/collectives.h.
namespace cushrink::emulator {
namespace {

enum class Shuffle : std::uint8_t { up, down, butterfly, index };

// The lane to read from, or -1 if it lies outside the segment.
int source_lane(Shuffle kind, int lane, Word b, Word c) {
  const int amount = static_cast<int>(b % 32);
  const int segment = static_cast<int>((c >> 8) % 32);
  const int limit = (lane & segment) | (static_cast<int>(c % 32) & ~segment);
  if (kind == Shuffle::up) return lane - amount >= limit ? lane - amount : -1;
  const int source = kind == Shuffle::down        ? lane + amount
                     : kind == Shuffle::butterfly ? lane ^ amount
                                                  : (lane & segment) | (amount & ~segment);
  return source <= limit ? source : -1;
}

// The value of a lane that takes no part is undefined.
void shuffle(Context& context, const Instruction& instruction) {
  const Warp& warp = context.warp;
  require_defined(context, instruction.sources[1], "decides which lane a shuffle reads");
  for (const unsigned lane : LanesOf{context.lanes}) {
    const int found = source_lane(static_cast<Shuffle>(instruction.mode.variant), static_cast<int>(lane),
                                  context.row(instruction.sources[1])[lane], context.row(instruction.sources[2])[lane]);
    const unsigned source = found < 0 ? lane : found;
    const bool present = has_lane(warp.exchanging, source);
    context.row(instruction.destinations[0])[lane] = present ? warp.offered[source] : 0;
    context.row(instruction.destinations[1])[lane] = found >= 0;
    if (!context.check) continue;
    write_taint(context, instruction.destinations[0], lane,
                present ? warp.offered_taints[source] : Taint{~Word{0}, context.site()});
  }
  context.registers->define(instruction.destinations[1], context.lanes);
}

struct Agreement {
  Word value;
  bool all_equal = false;
};
using Reduction = Agreement (*)(const Mode&, const PerLane<Word>& offered, Lanes members, Word own);

// A ballot has one bit for each lane, so one lane's undefined value spoils only that bit.
template <Reduction Reduce, bool BitForEachLane = false, bool SameForAll = true>
void reduce(Context& context, const Instruction& instruction) {
  const Warp& warp = context.warp;
  Lanes members = 0;
  Agreement result{};
  Taint taint;
  for (const unsigned lane : LanesOf{context.lanes}) {
    if (!SameForAll || warp.members[lane] != members) {
      members = warp.members[lane];
      result = Reduce(instruction.mode, warp.offered, members, warp.offered[lane]);
      taint = {};
      for (const unsigned member : LanesOf{context.check ? members : 0}) {
        const Taint& offered = warp.offered_taints[member];
        if (offered) taint.add({BitForEachLane ? lane_bit(member) : ~Word{0}, offered.origin, true});
      }
    }
    context.row(instruction.destinations[0])[lane] = result.value;
    context.row(instruction.destinations[1])[lane] = result.all_equal;
    for (unsigned i = 0; context.check && i < instruction.destination_count; ++i)
      write_taint(context, instruction.destinations[i], lane, taint);
  }
}

Agreement match_any(const Mode& mode, const PerLane<Word>& offered, Lanes members, Word own) {
  Lanes equal = 0;
  for (const unsigned lane : LanesOf{members}) {
    if (extend(offered[lane] ^ own, mode.type) == 0) equal |= lane_bit(lane);
  }
  return {equal, equal == members};
}

Agreement match_all(const Mode& mode, const PerLane<Word>& offered, Lanes members, Word own) {
  return match_any(mode, offered, members, own).all_equal ? Agreement{members, true} : Agreement{0};
}

Agreement vote(const Mode& mode, const PerLane<Word>& offered, Lanes members, Word) {
  const auto [ballot, all] = match_any({.type = {.bits = 1}}, offered, members, 1);
  const Word answers[] = {ballot, all, ballot != 0, all || ballot == 0};
  return {answers[mode.variant]};
}

Agreement fold(const Mode& mode, const PerLane<Word>& offered, Lanes members, Word) {
  Word a = offered[first_lane(members)];
  for (const unsigned lane : LanesOf{members & (members - 1)}) {
    const Word b = offered[lane];
    const Word results[] = {a + b, integer_min(mode, a, b), integer_max(mode, a, b), a & b, a | b, a ^ b};
    a = results[mode.variant];
  }
  return {a};
}

void collective(Statement& s, Handler handler, std::size_t source_count) {
  s.take_one({"sync"});
  s.instruction.flow = Flow::collective;
  s.instruction.only_exchanges = true;
  s.mode.type = s.take_type();
  if (s.mode.type.is_float()) throw Refusal{"its type is unknown"};
  // The mask is 32 bits wide also where the type is a predicate.
  s.mode.from.bits = 64;
  s.compute(handler, source_count);
}

void decode_shuffle(Statement& s) {
  s.mode.variant = s.take_one({"up", "down", "bfly", "idx"});
  collective(s, shuffle, 4);
}

void decode_vote(Statement& s) {
  s.mode.variant = s.take_one({"ballot", "all", "any", "uni"});
  collective(s, s.mode.variant == 0 ? reduce<vote, true> : reduce<vote>, 2);
}

void decode_match(Statement& s) {
  collective(s, s.take_one({"any", "all"}) == 0 ? reduce<match_any, true, false> : reduce<match_all>, 2);
}

void decode_fold(Statement& s) {
  s.mode.variant = s.take_one({"add", "min", "max", "and", "or", "xor"});
  collective(s, reduce<fold>, 2);
}

void elect(Context& context, const Instruction& instruction) {
  for (const unsigned lane : LanesOf{context.lanes}) {
    const unsigned leader = first_lane(context.warp.members[lane]);
    context.row(instruction.destinations[0])[lane] = leader;
    context.row(instruction.destinations[1])[lane] = leader == lane;
  }
  for (const unsigned i : {0, 1}) context.registers->define(instruction.destinations[i], context.lanes);
}

void decode_election(Statement& s) {
  s.take_one({"sync"});
  s.instruction.flow = Flow::collective;
  s.instruction.only_exchanges = true;
  s.mode.type.bits = 32;
  s.compute(elect, 1);
}

void active_mask(Context& context, const Instruction& instruction) {
  context.registers->fill(instruction.destinations[0], context.lanes, context.lanes);
}

constexpr Opcode opcodes[] = {
    {"shfl", decode_shuffle},   {"vote", decode_vote},
    {"match", decode_match},    {"redux", decode_fold},
    {"elect", decode_election}, {"activemask", [](Statement& s) { s.compute(active_mask, 0); }},
};

}  // namespace

std::span<const Opcode> warp_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
