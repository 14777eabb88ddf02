#include "emulator/instructions/asynchronous.h"
#include "emulator/instructions/full_addresses.h"
#include "emulator/instructions/table.h"
#include "emulator/machine/blocking.h"

namespace cushrink::emulator {
namespace {

// Threads that have exited are not waited for.
void open_if_complete(Launch& launch, Cluster& cluster) {
  for (const Block& block : cluster.blocks) {
    for (const Warp& warp : block.warps) {
      if ((warp.alive & ~warp.arrived_in_cluster) != 0) return;
    }
  }
  for (Block& block : cluster.blocks) {
    for (Warp& warp : block.warps) warp.arrived_in_cluster = 0;
  }
  cluster.completed = cluster.gathered;
  ++launch.signals;
}

// A relaxed arrival counts as releasing, since it is used after a fence.
void arrive(Context& context, const Instruction&) {
  Cluster& cluster = *context.warp.block->cluster;
  if (context.check) context.launch.races.tell(context.warp, context.lanes, cluster.gathered);
  context.warp.arrived_in_cluster |= context.lanes;
  open_if_complete(context.launch, cluster);
}

void wait(Context& context, const Instruction&) {
  Warp& warp = context.warp;
  Cluster& cluster = *warp.block->cluster;
  open_if_complete(context.launch, cluster);
  if ((warp.arrived_in_cluster & context.lanes) != 0) return retry_later(context, {Blockage::Cause::cluster_barrier});
  warp.blockage = {};
  warp.knowledge.join(cluster.completed);
}

void map_address(Context& context, const Instruction& instruction) {
  for (const unsigned lane : LanesOf{context.lanes}) {
    const Address address = to_generic(instruction.space, context.row(instruction.sources[0])[lane]);
    context.row(instruction.destinations[0])[lane] =
        context.launch.in_block(address, word_at(context, instruction, 1, lane)) - to_generic(instruction.space, 0);
  }
}

void rank_of_address(Context& context, const Instruction& instruction) {
  for (const unsigned lane : LanesOf{context.lanes}) {
    context.row(instruction.destinations[0])[lane] =
        context.launch.rank_of(to_generic(instruction.space, context.row(instruction.sources[0])[lane]));
  }
}

template <Handler Run, unsigned Sources>
void decode_address_query(Statement& s) {
  s.instruction.space = s.take_space();
  s.compute(Run, Sources);
}

constexpr Opcode opcodes[] = {
    {"mapa", decode_address_query<map_address, 2>},
    {"getctarank", decode_address_query<rank_of_address, 1>},
};

}  // namespace

void decode_cluster_barrier(Statement& statement) {
  statement.instruction.run = statement.take_one({"arrive", "wait"}) == 0 ? arrive : wait;
  statement.take_any({"release", "relaxed", "acquire"});
  statement.take("aligned");
}

std::span<const Opcode> cluster_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
