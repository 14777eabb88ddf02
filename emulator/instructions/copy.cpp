#include "emulator/instructions/asynchronous.h"
#include "emulator/instructions/atomic.h"
#include "emulator/instructions/full_addresses.h"
#include "emulator/instructions/table.h"
#include "emulator/machine/mbarriers.h"

// The sources of a copy are its destination, its source and its size. What follows depends on the form.
namespace cushrink::emulator {
namespace {

using enum Finding::Detail;

constexpr unsigned source_address = 2;
constexpr unsigned size_source = 4;
constexpr unsigned bulk_alignment = 16;
constexpr Type word32{.bits = 32};

// The last source is how many bytes are read, or with `Ignores` whether none are. Zeros stand in for the rest.
template <bool Ignores>
void copy_small(Context& context, const Instruction& instruction) {
  require_defined(context, instruction.sources[size_source + 1], "decides the size of a copy");
  Copier copier(context, missing_copy_wait);
  for (const unsigned lane : LanesOf{context.lanes}) {
    const Address to = address_at(context, instruction, 0, Space::shared, lane);
    const std::uint32_t size = word_at(context, instruction, size_source, lane);
    const std::uint32_t last = word_at(context, instruction, size_source + 1, lane);
    const std::uint32_t read = Ignores ? (last % 2 == 1 ? 0 : size) : std::min(last, size);
    require_alignment(context, lane, to, size, true);
    copier.fill(lane, to + read, size - read);
    if (read == 0) continue;
    const Address from = address_at(context, instruction, source_address, Space::global, lane);
    require_alignment(context, lane, from, size, false);
    copier.move(lane, to, from, read);
  }
  add_to_open_group(context.warp.in_flight().copies, copier.issued(), context.lanes);
}

void transfer_bulk(Copier& copier, const Context& context, const Instruction& instruction, unsigned lane, Address to) {
  require_defined(context, instruction.sources[size_source], "decides the size of a copy");
  const Address from = address_at(context, instruction, source_address, instruction.space, lane);
  const std::uint32_t size = word_at(context, instruction, size_source, lane);
  require_alignment(context, lane, from, bulk_alignment, false);
  require_alignment(context, lane, to, bulk_alignment, true);
  require_alignment(context, lane, to + size, bulk_alignment, true);
  if (instruction.update == Update::none) return copier.move(lane, to, from, size);
  copier.combine(lane, to, from, size, instruction.mode.type.bytes(), Strength::atomic, reduction(instruction.mode));
}

void copy_to_global(Context& context, const Instruction& instruction) {
  Copier copier(context, missing_bulk_wait);
  for (const unsigned lane : LanesOf{context.lanes})
    transfer_bulk(copier, context, instruction, lane, address_at(context, instruction, 0, Space::global, lane));
  add_to_open_group(context.warp.in_flight().bulk_copies, copier.issued(), context.lanes);
}

// The last sources are the mbarrier and the mask of blocks.
void copy_to_shared(Context& context, const Instruction& instruction) {
  const auto barrier = [&](unsigned lane) {
    return address_at(context, instruction, size_source + 1, Space::shared, lane);
  };
  const auto mask = [&](unsigned lane) { return word_at(context, instruction, size_source + 3, lane); };
  for (const unsigned lane : LanesOf{context.lanes}) {
    if (!await_receivers(context, lane, barrier(lane), mask(lane))) return;
  }
  for (const unsigned lane : LanesOf{context.lanes}) {
    copy_and_signal(context, lane, address_at(context, instruction, 0, Space::shared, lane), barrier(lane), mask(lane),
                    [&](Copier& copier, Address to) {
                      transfer_bulk(copier, context, instruction, lane, to);
                      return word_at(context, instruction, size_source, lane);
                    });
  }
}

// The sources are the destination, the mbarrier and the values.
void store_and_signal(Context& context, const Instruction& instruction) {
  constexpr unsigned first_value = 4;
  const unsigned bytes = instruction.mode.type.bytes();
  const auto barrier = [&](unsigned lane) { return address_at(context, instruction, 2, instruction.space, lane); };
  for (const unsigned lane : LanesOf{context.lanes}) {
    if (!await_set_up(context, lane, barrier(lane))) return;
  }
  for (const unsigned lane : LanesOf{context.lanes}) {
    const auto store = [&](Copier& copier, Address to) {
      const auto [region, offset, size] = copier.claim(lane, to, bytes * instruction.elements, instruction.strength);
      for (unsigned i = 0; i < instruction.elements; ++i) {
        const Row row = instruction.sources[first_value + i];
        std::byte* const element = region->data + offset + i * bytes;
        Word value = context.row(row)[lane];
        if (instruction.update != Update::none) value = reduction(instruction.mode)(load_word(element, bytes), value);
        store_word(element, bytes, value);
        region->write_taint(offset + i * bytes, bytes, context.check ? read_taint(context, row, lane) : Taint{});
      }
      return static_cast<std::uint32_t>(size);
    };
    copy_and_signal(context, lane, address_at(context, instruction, 0, instruction.space, lane), barrier(lane), 0,
                    store);
  }
}

template <CopyGroups InFlight::* Groups>
void commit(Context& context, const Instruction&) {
  commit_group(context.warp.in_flight().*Groups, context.lanes);
}

template <CopyGroups InFlight::* Groups, bool OnlyReading = false>
void wait(Context& context, const Instruction& instruction) {
  wait_for_groups(context, context.warp.in_flight().*Groups, instruction.target, OnlyReading);
}

void wait_for_all(Context& context, const Instruction& instruction) {
  commit<&InFlight::copies>(context, instruction);
  wait<&InFlight::copies>(context, instruction);
}

template <CopyGroups InFlight::* Groups>
bool decode_group_control(Statement& s) {
  if (s.take("commit_group")) s.instruction.run = commit<Groups>;
  if (s.take("wait_group")) {
    s.instruction.run = s.take("read") ? wait<Groups, true> : wait<Groups>;
    s.instruction.target = s.operand(0).literal.bits;
  }
  return s.instruction.run != nullptr;
}

void add_copy_operands(Statement& s) {
  add_full_address(s, 0);
  add_full_address(s, 1);
  s.add_source(2, word32);
}

void decode_small_copy(Statement& s, bool has_cache_policy) {
  s.take_any({"ca", "cg"});
  if (s.take_space() != Space::shared || s.take_space() != Space::global) throw Refusal{"its state spaces are unknown"};
  const Word size = s.operand(2).literal.bits;
  if (size != 4 && size != 8 && size != 16) throw Refusal{"its size is unknown"};
  add_copy_operands(s);
  s.add_source(s.operand_count() > (has_cache_policy ? 4 : 3) ? 3 : 2, word32);
  s.instruction.run =
      s.body.row_bits[s.instruction.sources[size_source + 1]] == 1 ? copy_small<true> : copy_small<false>;
}

void decode_bulk_copy(Statement& s, bool reduces) {
  const Space to = s.take_space();
  s.instruction.space = s.take_space();
  if (reduces) {
    s.mode.type = s.take_type();
    take_reduction(s);
  }
  add_copy_operands(s);
  if (to == Space::global) {
    s.take_one({"bulk_group"});
    s.instruction.run = copy_to_global;
    return;
  }
  s.take_one({"mbarrier::complete_tx::bytes"});
  s.instruction.run = copy_to_shared;
  add_full_address(s, 3);
  if (s.take("multicast::cluster")) return s.add_source(4, word32);
  add_constant(s, 0);
}

void decode_copy(Statement& s) {
  const bool reduces = s.take("reduce");
  s.take_one({"async"});
  const bool has_cache_policy = s.take("L2::cache_hint");
  s.drop_starting_with("L2");
  s.instruction.spread = Spread::handled;
  if (s.take("mbarrier")) return decode_copy_arrival(s);
  if (s.take("wait_all")) {
    s.instruction.run = wait_for_all;
  } else if (!s.take("bulk")) {
    if (!decode_group_control<&InFlight::copies>(s)) decode_small_copy(s, has_cache_policy);
  } else if (s.take("prefetch")) {
    s.drop_starting_with("");
    s.instruction.run = do_nothing;
  } else if (!decode_group_control<&InFlight::bulk_copies>(s)) {
    (s.take("tensor") ? decode_tensor_copy : decode_bulk_copy)(s, reduces);
  }
}

constexpr Opcode opcodes[] = {{"cp", decode_copy}};

template <typename Visit>
void for_each_receiver(const Context& context, std::uint32_t mask, Visit visit) {
  const Launch& launch = context.launch;
  mask &= low_bits(16);
  if (mask == 0) visit([](Address address) { return address; });
  for (const unsigned rank : LanesOf{mask}) visit([&](Address address) { return launch.in_block(address, rank); });
}

}  // namespace

void take_reduction(Statement& statement) {
  take_atomic_operation(statement);
  if (statement.instruction.update != Update::combine) throw Refusal{"this form of it is unknown"};
  statement.instruction.strength = Strength::atomic;
}

// Floats that are not flushed are added as `atom` adds them in shared memory, and all else as in global memory.
Copier::Combine reduction(const Mode& mode) {
  const bool as_in_shared = mode.type.bits == 32 && !mode.flush;
  return [mode, as_in_shared](Word old, Word source) { return atomic_result(mode, as_in_shared, old, source, 0); };
}

bool await_receivers(Context& context, unsigned lane, Address barrier, std::uint32_t mask) {
  bool ready = true;
  for_each_receiver(context, mask, [&](auto there) { ready = ready && await_set_up(context, lane, there(barrier)); });
  return ready;
}

void copy_and_signal(Context& context, unsigned lane, Address to, Address barrier, std::uint32_t mask,
                     const std::function<std::uint32_t(Copier&, Address)>& copy) {
  for_each_receiver(context, mask, [&](auto there) {
    Mbarrier& receiver = use_mbarrier(context, lane, there(barrier));
    Copier copier(context, missing_barrier_wait);
    const std::uint32_t bytes = copy(copier, there(to));
    signal_when_done(context, receiver, copier.issued(), bytes);
  });
}

void decode_async_store(Statement& s) {
  s.take_one({"mbarrier::complete_tx::bytes"});
  s.take_any({"weak", "relaxed"});
  s.take("cluster");
  s.instruction.spread = Spread::handled;
  s.instruction.space = s.take_space();
  s.instruction.elements = 1 << s.take_any({"v1", "v2", "v4"}).value_or(0);
  s.mode.type = s.take_type();
  if (s.name() == "red") take_reduction(s);
  add_full_address(s, 0);
  add_full_address(s, 2);
  s.add_source(1, s.mode.type);
  if (s.mode.type.bits < 32 || s.instruction.source_count != 4 + s.instruction.elements)
    throw Refusal{"its operands do not match its type"};
  s.instruction.run = store_and_signal;
}

std::span<const Opcode> copy_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
