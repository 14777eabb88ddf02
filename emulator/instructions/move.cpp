#include "emulator/instructions/lanewise.h"
#include "emulator/instructions/table.h"

namespace cushrink::emulator {
namespace {

Word copy(const Mode&, Word a) { return a; }

void pack(Context& context, const Instruction& instruction) {
  const unsigned bits = instruction.mode.type.bits / instruction.source_count;
  for (const unsigned lane : LanesOf{context.lanes}) {
    Word packed = 0;
    for (unsigned i = 0; i < instruction.source_count; ++i)
      packed |= (context.row(instruction.sources[i])[lane] & low_bits(bits)) << bits * i;
    context.row(instruction.destinations[0])[lane] = packed;
  }
}

void unpack(Context& context, const Instruction& instruction) {
  const unsigned bits = instruction.mode.type.bits / instruction.destination_count;
  for (const unsigned lane : LanesOf{context.lanes}) {
    const Word packed = context.row(instruction.sources[0])[lane];
    for (unsigned i = 0; i < instruction.destination_count; ++i)
      context.row(instruction.destinations[i])[lane] = packed >> bits * i;
  }
}

// Either side is 128 bits in equal parts.
void regroup(Context& context, const Instruction& instruction) {
  const unsigned from_bits = 128 / instruction.source_count;
  const unsigned to_bits = 128 / instruction.destination_count;
  for (const unsigned lane : LanesOf{context.lanes}) {
    std::array<Word, 2> halves{};
    for (unsigned i = 0, at = 0; i < instruction.source_count; ++i, at += from_bits)
      halves[at / 64] |= (context.row(instruction.sources[i])[lane] & low_bits(from_bits)) << at % 64;
    for (unsigned i = 0, at = 0; i < instruction.destination_count; ++i, at += to_bits)
      context.row(instruction.destinations[i])[lane] = halves[at / 64] >> at % 64;
  }
}

// Time is counted in instructions, so that runs repeat.
void read_clock(Context& context, const Instruction& instruction) {
  constexpr Word cycles_per_instruction = 16;
  const Word instructions = context.launch.machine.cycles + context.launch.result.warp_instructions;
  context.registers->fill(instruction.destinations[0], context.lanes,
                          cycles_per_instruction * instructions >> instruction.mode.variant);
}

void decode_wide_move(Statement& s) {
  s.mode.type.bits = 64;
  s.select(regroup, 1);
  for (const unsigned parts : {s.instruction.source_count, s.instruction.destination_count}) {
    if (parts != 2 && parts != 4) throw Refusal{"its operands have an unknown form"};
  }
}

void decode_move(Statement& s) {
  if (s.take("b128")) return decode_wide_move(s);
  s.mode.type = s.take_type();
  if (const std::string_view source = s.operand(1).name;
      source.starts_with("%clock") || source.starts_with("%globaltimer")) {
    s.mode.variant = source.ends_with("_hi") ? 32 : 0;
    s.instruction.run = read_clock;
    return s.add_destination(0);
  }
  s.select(vectorised<copy>, 1);
  const unsigned parts = s.instruction.source_count * s.instruction.destination_count;
  if (parts == 0 || parts > s.mode.type.bits) throw Refusal{"its operands have an unknown form"};
  if (parts == 1) {
    s.instruction.spread = Spread::copies;
  } else {
    s.instruction.run = s.instruction.source_count > 1 ? pack : unpack;
  }
}

Space space_of(const Mode& mode) { return static_cast<Space>(mode.variant); }

Word into_generic(const Mode& mode, Word a) { return to_generic(space_of(mode), a); }

// A pointer into another space stays as it is, and faults when it is used.
Word out_of_generic(const Mode& mode, Word a) {
  const Address window = to_generic(space_of(mode), 0);
  return in_window(a, window) ? a - window : a;
}

void test_space(Context& context, const Instruction& instruction) {
  for (const unsigned lane : LanesOf{context.lanes}) {
    const Address address = context.row(instruction.sources[0])[lane];
    const Region* const region = context.launch.machine.memory.find(address);
    Space space = region != nullptr && region->use == Region::Use::constant ? Space::constant : Space::global;
    if (in_window(address, shared_window)) {
      const bool counts =
          instruction.scope == Scope::cluster || context.launch.rank_of(address) == context.warp.block->rank;
      space = counts ? Space::shared : Space::generic;
    }
    if (in_window(address, local_window)) space = Space::local;
    context.row(instruction.destinations[0])[lane] = space == instruction.space;
  }
}

void decode_address_conversion(Statement& s) {
  s.mode.variant = static_cast<std::uint8_t>(s.take_space());
  s.compute(s.take("to") ? vectorised<out_of_generic> : vectorised<into_generic>, 1);
}

void decode_space_test(Statement& s) {
  if (s.take("shared::cluster")) s.instruction.scope = Scope::cluster;
  s.instruction.space = s.instruction.scope == Scope::cluster ? Space::shared : s.take_space();
  if (s.instruction.space == Space::parameter) s.instruction.space = Space::constant;
  s.mode.type.bits = 64;
  s.compute(test_space, 1);
}

constexpr Opcode opcodes[] = {
    {"mov", decode_move}, {"cvta", decode_address_conversion}, {"isspacep", decode_space_test}};

}  // namespace

std::span<const Opcode> move_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
