#include "emulator/checker/undefined.h"
#include "emulator/instructions/atomic.h"
#include "emulator/instructions/table.h"
#include "emulator/machine/access.h"

namespace cushrink::emulator {
namespace {

// Calls `visit(access, place, lane, element)` for each element of each active lane.
template <bool Check, typename Visit>
void for_each_place(Context& context, const Instruction& instruction, Visit visit) {
  const unsigned bytes = instruction.mode.type.bytes();
  const unsigned elements = instruction.elements;
  const Space space = instruction.space;
  const Word offset = instruction.offset;
  const Word* const addresses = context.row(instruction.sources[0]);
  Access access(context, bytes * elements, instruction.writes);
  if (Check) require_defined(context, instruction.sources[0], "decides an address");
  if (Check && instruction.releases) context.launch.races.fence(context, instruction.block_scope);
  for (const unsigned lane : LanesOf{context.lanes}) {
    Place place = access.locate(to_generic(space, addresses[lane] + offset), lane);
    if (Check && place.region != nullptr) {
      context.launch.races.access(context, instruction, lane, *place.region, place.offset, bytes * elements);
    }
    for (unsigned element = 0; element < elements; ++element, place.offset += bytes)
      visit(access, place, lane, element);
  }
}

// Sums up what a volatile or atomic instruction read, and where, for the spin detector.
class Poll {
 public:
  void add(Place place, Word value) {
    if (place.region != nullptr) signature_ = (signature_ * 31 + place.offset) * 0x9e3779b97f4a7c15 + value + 1;
  }
  void finish(const Context& context) const {
    if (signature_ != 0) context.warp.spin.observe(context.site(), signature_ + context.site());
  }

 private:
  Word signature_ = 0;
};

void receive_taint(const Context& context, Row row, unsigned lane, Taint taint, Type type) {
  if (!taint) return context.registers->define(row, lane_bit(lane));
  if (taint.origin == no_site) taint.origin = context.site();
  if (type.is_signed()) taint.bits = extend(taint.bits, type);
  write_taint(context, row, lane, taint);
}

// What reaches global memory is output, unless it may be padding: that is only ever copied, as part of a wider value,
// of a struct, or byte by byte. It then loses its origin, so that the read which matters is the one that gets named.
Taint stored_taint(const Context& context, const Instruction& instruction, Place place, Row row, unsigned lane) {
  if (!has_lane(context.registers->undefined(row), lane)) return {};
  const Word all = low_bits(instruction.mode.type.total_bits());
  Taint taint = read_taint(context, row, lane);
  taint.bits &= all;
  if (!taint.computed && instruction.part_of_aggregate) return {taint.bits};
  const bool is_global = place.region != nullptr && place.region->use != Region::Use::shared;
  if (is_global && taint && (taint.computed || (taint.bits == all && instruction.mode.type.bits > 8))) {
    report_undefined(context, lane, taint, "is written to global memory");
  }
  return taint;
}

template <bool Check>
void load(Context& context, const Instruction& instruction) {
  const Type type = instruction.mode.type;
  const Type widened{type.kind, static_cast<std::uint8_t>(type.total_bits())};
  const bool polls = instruction.strength != Strength::plain;
  std::array<Word*, 4> results;
  for (unsigned i = 0; i < instruction.elements; ++i) results[i] = context.row(instruction.destinations[i]);
  Poll poll;
  for_each_place<Check>(context, instruction, [&](Access& access, Place place, unsigned lane, unsigned element) {
    const Word value = access.read(place, lane, type.bytes());
    results[element][lane] = extend(value, widened);
    if (polls) poll.add(place, value);
    if (Check)
      receive_taint(context, instruction.destinations[element], lane, access.read_taint(place, lane, type.bytes()),
                    type);
  });
  poll.finish(context);
}

template <bool Check>
void store(Context& context, const Instruction& instruction) {
  const unsigned bytes = instruction.mode.type.bytes();
  std::array<const Word*, 4> values;
  for (unsigned i = 0; i < instruction.elements; ++i) values[i] = context.row(instruction.sources[1 + i]);
  for_each_place<Check>(context, instruction, [&](Access& access, Place place, unsigned lane, unsigned element) {
    access.write(place, lane, bytes, values[element][lane]);
    if (Check)
      access.write_taint(place, lane, bytes,
                         stored_taint(context, instruction, place, instruction.sources[1 + element], lane));
  });
}

template <bool Check>
void atomic(Context& context, const Instruction& instruction) {
  const unsigned bytes = instruction.mode.type.bytes();
  Poll poll;
  for_each_place<Check>(context, instruction, [&](Access& access, Place place, unsigned lane, unsigned element) {
    const Row operand = instruction.sources[1 + element];
    const bool in_shared = place.region != nullptr && place.region->use == Region::Use::shared;
    const Word old = access.read(place, lane, bytes);
    const Word result = atomic_result(instruction.mode, in_shared, old, context.row(operand)[lane],
                                      context.row(instruction.sources[2])[lane]);
    access.write(place, lane, bytes, result);
    context.launch.signals += access.read(place, lane, bytes) != old;
    context.row(instruction.destinations[element])[lane] = old;
    poll.add(place, old);
    if (!Check) return;
    const Taint before = access.read_taint(place, lane, bytes);
    Taint after = stored_taint(context, instruction, place, operand, lane);
    if (before && !is_exchange(instruction.mode)) {
      after = {low_bits(8 * bytes), before.origin == no_site ? context.site() : before.origin, true};
      if (!in_shared) report_undefined(context, lane, after, "in global memory is changed by an atomic operation");
    }
    access.write_taint(place, lane, bytes, after);
    receive_taint(context, instruction.destinations[element], lane, before, {});
  });
  poll.finish(context);
}

template <Handler Unchecked, Handler Checked>
void dispatch(Context& context, const Instruction& instruction) {
  (context.check ? Checked : Unchecked)(context, instruction);
}

void fence(Context& context, const Instruction& instruction) {
  if (context.check) context.launch.races.fence(context, instruction.block_scope);
}

void nothing(Context&, const Instruction&) {}

void take_scope(Statement& s) { s.instruction.block_scope = s.take_any({"cta", "cluster", "gpu", "gl", "sys"}) == 0; }

void take_access(Statement& s) {
  Instruction& instruction = s.instruction;
  instruction.spread = Spread::handled;
  instruction.space = s.take_space();
  instruction.elements = 1 << s.take_any({"v1", "v2", "v4"}).value_or(0);
  s.mode.type = s.take_type(true);
  if (s.mode.type.bits < 8) throw Refusal{"its type is unknown"};
  instruction.releases = s.take("release") || s.take("acq_rel");
  if (instruction.releases || s.take("relaxed") || s.take("acquire")) instruction.strength = Strength::atomic;
  // These go round the cache, and are used for flags in the same way.
  if (s.take("volatile") || s.take("cv")) instruction.strength = Strength::volatile_access;
  take_scope(s);
  s.take_any({"weak", "mmio"});
  s.take_any({"ca", "cg", "cs", "lu", "wb", "wt"});
  s.take("nc");
  s.drop_starting_with("L1::");
  s.drop_starting_with("L2::");
}

void require(bool condition) {
  if (!condition) throw Refusal{"its operands do not match its vector size"};
}

void decode_load(Statement& s) {
  take_access(s);
  s.instruction.run = dispatch<load<false>, load<true>>;
  s.add_destination(0);
  s.add_address(1);
  require(s.instruction.destination_count == s.instruction.elements);
}

void decode_store(Statement& s) {
  take_access(s);
  s.instruction.run = dispatch<store<false>, store<true>>;
  s.instruction.writes = true;
  s.add_address(0);
  s.add_source(1, s.mode.type);
  require(s.instruction.source_count == 1 + s.instruction.elements);
}

void decode_atomic(Statement& s) {
  take_access(s);
  s.instruction.run = dispatch<atomic<false>, atomic<true>>;
  s.instruction.writes = true;
  s.instruction.strength = Strength::atomic;
  const unsigned operands = take_atomic_operation(s);
  const std::size_t address = s.name() == "atom" ? 1 : 0;
  if (address == 1) s.add_destination(0);
  s.add_address(address);
  for (unsigned i = 1; i <= operands; ++i) s.add_source(address + i, s.mode.type);
}

void decode_fence(Statement& s) {
  s.take_any({"sc", "acq_rel", "acquire", "release"});
  take_scope(s);
  s.instruction.run = fence;
}

void decode_prefetch(Statement& s) {
  s.take_space();
  s.drop_starting_with("L");
  s.instruction.run = nothing;
}

constexpr Opcode opcodes[] = {
    {"ld", decode_load},      {"ldu", decode_load},          {"st", decode_store},
    {"atom", decode_atomic},  {"red", decode_atomic},        {"fence", decode_fence},
    {"membar", decode_fence}, {"prefetch", decode_prefetch}, {"prefetchu", decode_prefetch},
};

}  // namespace

std::span<const Opcode> memory_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
