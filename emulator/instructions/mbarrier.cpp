#include "emulator/instructions/asynchronous.h"
#include "emulator/instructions/full_addresses.h"
#include "emulator/instructions/table.h"
#include "emulator/machine/mbarriers.h"

// The sources are the barrier's address, and then a count, a number of bytes or a phase.
namespace cushrink::emulator {
namespace {

constexpr unsigned value_source = 2;
constexpr unsigned phase_shift = 32;  // The state that an arrival returns has the pending count below its phase.

Address barrier_of(const Context& context, const Instruction& instruction, unsigned lane) {
  return address_at(context, instruction, 0, instruction.space, lane);
}

// Visits the lanes that name one barrier together, once all of the barriers are set up.
template <typename Visit>
void for_each_barrier(Context& context, const Instruction& instruction, Visit visit) {
  std::array<Lanes, warp_size> groups{};
  unsigned count = 0;
  const Word* const bases = context.row(instruction.sources[1]);
  for (Lanes rest = context.lanes; rest != 0; rest &= ~groups[count++]) {
    for (const unsigned lane : LanesOf{rest}) {
      if (bases[lane] == bases[first_lane(rest)]) groups[count] |= lane_bit(lane);
    }
    if (!await_set_up(context, first_lane(rest), barrier_of(context, instruction, first_lane(rest)))) return;
  }
  for (const Lanes lanes : std::span(groups).first(count))
    visit(lanes, barrier_of(context, instruction, first_lane(lanes)));
}

void set_up(Context& context, const Instruction& instruction) {
  for (const unsigned lane : LanesOf{context.lanes}) {
    set_up_mbarrier(context, lane, barrier_of(context, instruction, lane),
                    word_at(context, instruction, value_source, lane));
  }
}

void invalidate(Context& context, const Instruction& instruction) {
  for (const unsigned lane : LanesOf{context.lanes})
    invalidate_mbarrier(context, lane, barrier_of(context, instruction, lane));
}

template <bool Completes>
void count_bytes(Context& context, const Instruction& instruction) {
  for_each_barrier(context, instruction, [&](Lanes lanes, Address address) {
    Mbarrier& barrier = use_mbarrier(context, first_lane(lanes), address);
    for (const unsigned lane : LanesOf{lanes}) {
      const std::uint32_t bytes = word_at(context, instruction, value_source, lane);
      if (!Completes) expect_bytes(barrier, bytes);
      complete_bytes(context.launch, barrier, Completes ? bytes : 0);
    }
  });
}

// A relaxed arrival counts as releasing, since it is used after a fence.
template <bool Drops, bool ExpectsBytes>
void arrive(Context& context, const Instruction& instruction) {
  for_each_barrier(context, instruction, [&](Lanes lanes, Address address) {
    Mbarrier& barrier = use_mbarrier(context, first_lane(lanes), address);
    if (context.check) context.launch.races.tell(context.warp, lanes, barrier.gathered);
    for (const unsigned lane : LanesOf{lanes}) {
      const std::uint32_t value = word_at(context, instruction, value_source, lane);
      const std::uint32_t count = ExpectsBytes ? 1 : value;
      expect_bytes(barrier, ExpectsBytes ? value : 0);
      if (Drops) barrier.expected -= std::min(count, barrier.expected);
      context.row(instruction.destinations[0])[lane] = Word{barrier.phase} << phase_shift | barrier.pending;
      arrive_on(context.launch, barrier, count, context.event(lane));
    }
  });
}

template <unsigned Shift>
void test(Context& context, const Instruction& instruction) {
  require_defined(context, instruction.sources[value_source], "decides which phase of an mbarrier is waited for");
  for_each_barrier(context, instruction, [&](Lanes lanes, Address address) {
    std::array<Lanes, 2> by_parity{};
    for (const unsigned lane : LanesOf{lanes})
      by_parity[context.row(instruction.sources[value_source])[lane] >> Shift & 1] |= lane_bit(lane);
    for (const unsigned parity : {0, 1}) {
      if (by_parity[parity] == 0) continue;
      context.registers->fill(instruction.destinations[0], by_parity[parity],
                              test_phase(context, first_lane(by_parity[parity]), address, parity));
    }
  });
}

void pending_count(Context& context, const Instruction& instruction) {
  for (const unsigned lane : LanesOf{context.lanes})
    context.row(instruction.destinations[0])[lane] = word_at(context, instruction, 0, lane);
}

template <bool CountsItself>
void arrive_after_copies(Context& context, const Instruction& instruction) {
  for_each_barrier(context, instruction, [&](Lanes lanes, Address address) {
    Mbarrier& barrier = use_mbarrier(context, first_lane(lanes), address);
    expect_bytes(barrier, 0);
    if (CountsItself) barrier.pending += std::popcount(lanes);
    emulator::arrive_after_copies(context, lanes, barrier);
  });
}

void take_barrier(Statement& s, std::size_t operand, Handler handler) {
  s.take_any({"release", "acquire", "relaxed"});
  s.take_any({"cta", "cluster"});
  s.take_one({"b64"});
  s.instruction.space = s.take_space();
  s.instruction.run = handler;
  if (operand == 1) s.add_destination(0);
  add_full_address(s, operand);
  if (s.operand_count() > operand + 1) {
    s.add_source(operand + 1, {.bits = 64});
  } else {
    add_constant(s, 1);
  }
}

void decode_mbarrier(Statement& s) {
  if (s.take("pending_count")) return s.compute(pending_count, 1);
  if (s.take_any({"test_wait", "try_wait"})) return take_barrier(s, 1, s.take("parity") ? test<0> : test<phase_shift>);
  if (const auto drops = s.take_any({"arrive", "arrive_drop"})) {
    constexpr Handler handlers[2][2] = {{arrive<false, false>, arrive<false, true>},
                                        {arrive<true, false>, arrive<true, true>}};
    s.take("noComplete");
    return take_barrier(s, 1, handlers[*drops][s.take("expect_tx")]);
  }
  constexpr Handler handlers[] = {set_up, invalidate, count_bytes<false>, count_bytes<true>};
  take_barrier(s, 0, handlers[s.take_one({"init", "inval", "expect_tx", "complete_tx"})]);
  s.instruction.sets_up_barrier = s.instruction.run == set_up;
}

constexpr Opcode opcodes[] = {{"mbarrier", decode_mbarrier}};

}  // namespace

void decode_copy_arrival(Statement& statement) {
  statement.take_one({"arrive"});
  take_barrier(statement, 0, statement.take("noinc") ? arrive_after_copies<false> : arrive_after_copies<true>);
}

std::span<const Opcode> mbarrier_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
