#include "emulator/instructions/asynchronous.h"
#include "emulator/instructions/atomic.h"
#include "emulator/instructions/places.h"
#include "emulator/instructions/table.h"
#include "emulator/instructions/transfer.h"

namespace cushrink::emulator {
namespace {

void fence(Context& context, const Instruction& instruction) {
  if (!context.check) return;
  context.launch.races.fence(context.warp, context.lanes, instruction.scope, instruction.releases,
                             instruction.acquires);
}

void proxy_fence(Context& context, const Instruction&) {
  context.warp.block->proxy_fenced = context.launch.races.tick();
}

void nothing(Context&, const Instruction&) {}

void take_scope(Statement& s) {
  if (s.take("cta")) s.instruction.scope = Scope::block;
  if (s.take("cluster")) s.instruction.scope = Scope::cluster;
  s.take_any({"gpu", "gl", "sys"});
}

void take_ordering(Statement& s) {
  const bool both = s.take("acq_rel") || s.take("sc");
  s.instruction.releases = both || s.take("release");
  s.instruction.acquires = both || s.take("acquire");
  take_scope(s);
}

void take_access(Statement& s) {
  Instruction& instruction = s.instruction;
  instruction.spread = Spread::handled;
  instruction.space = s.take_space();
  const bool is_wide = s.take("b128");
  instruction.elements = is_wide ? 2 : 1 << s.take_any({"v1", "v2", "v4", "v8"}).value_or(0);
  s.mode.type = is_wide ? Type{.bits = 64} : s.take_type(true);
  if (s.mode.type.bits < 8) throw Refusal{"its type is unknown"};
  take_ordering(s);
  if (instruction.releases || instruction.acquires || s.take("relaxed")) instruction.strength = Strength::atomic;
  instruction.non_coherent = s.take("nc");
  // These go round the cache, and are used for flags in the same way.
  if (s.take_any({"volatile", "cv", "cg", "wt"}) && !instruction.non_coherent)
    instruction.strength = Strength::volatile_access;
  s.take_any({"weak", "mmio"});
  s.take_any({"ca", "cs", "lu", "wb"});
  s.drop_starting_with("L1::");
  s.drop_starting_with("L2::");
}

void require(bool condition) {
  if (!condition) throw Refusal{"its operands do not match its vector size"};
}

void decode_load(Statement& s) {
  take_access(s);
  s.instruction.run = load;
  s.add_destination(0);
  s.add_address(1);
  require(s.instruction.destination_count == s.instruction.elements);
}

void decode_store(Statement& s) {
  if (s.take("async")) return decode_async_store(s);
  take_access(s);
  s.instruction.run = store;
  s.instruction.writes = true;
  s.add_address(0);
  s.add_source(1, s.mode.type);
  require(s.instruction.source_count == 1 + s.instruction.elements);
}

void decode_atomic(Statement& s) {
  if (s.take("async")) return decode_async_store(s);
  take_access(s);
  s.instruction.run = atomic;
  s.instruction.writes = true;
  s.instruction.strength = Strength::atomic;
  const unsigned operands = take_atomic_operation(s);
  const std::size_t address = s.name() == "atom" ? 1 : 0;
  if (address == 1) s.add_destination(0);
  s.add_address(address);
  for (unsigned i = 1; i <= operands; ++i) s.add_source(address + i, s.mode.type);
}

// Only the asynchronous proxy keeps a view of memory of its own here.
void decode_proxy_fence(Statement& s) {
  const bool is_async = s.take_one({"async", "async::generic", "alias", "tensormap::generic"}) < 2;
  s.take_space();
  take_ordering(s);
  s.instruction.run = is_async ? proxy_fence : nothing;
}

void decode_fence(Statement& s) {
  s.drop_starting_with("sync_restrict::");
  if (s.take("proxy")) return decode_proxy_fence(s);
  s.take("mbarrier_init");
  take_ordering(s);
  if (!s.instruction.releases && !s.instruction.acquires) s.instruction.releases = s.instruction.acquires = true;
  s.instruction.run = fence;
}

void decode_prefetch(Statement& s) {
  s.take("tensormap");
  s.take_space();
  s.drop_starting_with("L");
  s.instruction.run = nothing;
}

// A cache policy changes no result, so all are alike.
void decode_policy(Statement& s) {
  s.take_any({"fractional", "range", "cvt"});
  s.take_space();
  s.drop_starting_with("L2");
  s.take_type();
  s.add_destination(0);
  s.instruction.run = [](Context& context, const Instruction& instruction) {
    context.registers->fill(instruction.destinations[0], context.lanes, 0);
  };
}

// Kernels run one after another, so there is nothing to wait for or to start early.
void decode_dependency(Statement& s) {
  s.take_one({"wait", "launch_dependents"});
  s.instruction.run = nothing;
}

constexpr Opcode opcodes[] = {
    {"griddepcontrol", decode_dependency},
    {"ld", decode_load},
    {"ldu", decode_load},
    {"st", decode_store},
    {"atom", decode_atomic},
    {"red", decode_atomic},
    {"fence", decode_fence},
    {"membar", decode_fence},
    {"createpolicy", decode_policy},
    {"prefetch", decode_prefetch},
    {"prefetchu", decode_prefetch},
};

}  // namespace

std::span<const Opcode> memory_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
