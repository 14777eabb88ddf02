#include "emulator/machine/access.h"

namespace cushrink::emulator {

Finding::Detail stray_pointer(Address address) {
  constexpr Address host_end = Address{1} << 47;
  if (address < overrun_slack) return Finding::Detail::null_pointer;
  return address >= global_end && address < host_end ? Finding::Detail::host_address : Finding::Detail::none;
}

void Access::grow_local(Row rows) const {
  context_.launch.charge_rows(rows - context_.warp.local.size());
  context_.warp.local.grow(rows);
}

Access::Extent Access::extent_of(Address address) const {
  const auto extent = [&](Address begin, std::size_t size, Place place) {
    return Extent{begin, size < bytes_ ? 0 : size - bytes_ + 1, place};
  };
  if (in_window(address, local_window)) {
    const std::size_t slot = LocalAddress::slot(address);
    const Frame* frame = &context_.frame;
    while (frame != nullptr && frame->depth != slot / 2) frame = frame->caller;
    if (frame == nullptr) return {};
    const bool outgoing = slot % 2 == 1;
    const std::size_t begin = outgoing ? frame->outgoing_begin : frame->local_begin;
    const bool has_alloca = frame->body->stack_top != no_row;
    const std::size_t outgoing_bytes = has_alloca ? frame->local_end - begin : frame->body->outgoing_bytes;
    return extent(local_window + LocalAddress::make(slot, begin), outgoing ? outgoing_bytes : frame->body->local_bytes,
                  {nullptr, begin});
  }
  if (in_window(address, shared_window)) {
    const std::vector<Parameter>& slots = context_.launch.shared_slots;
    const std::size_t slot = SharedAddress::slot(address);
    const std::size_t rank = slot < slots.size() ? 0 : slot / slots.size();
    Cluster& cluster = *context_.warp.block->cluster;
    if (rank >= cluster.block_count) return {};
    Block& block = cluster.blocks[rank];
    if (block.alive == 0) return {};
    const auto [offset, size] = slots[slot - rank * slots.size()];
    return extent(shared_window + SharedAddress::make(slot, offset), size, {&block.shared, offset});
  }
  Region* const region = context_.launch.machine.memory.find(address);
  return region == nullptr ? Extent{} : extent(region->address, region->size, {region});
}

std::optional<Place> Access::try_locate(Address address) {
  if (address - extent_.begin >= extent_.starts) extent_ = extent_of(address);
  if (address - extent_.begin >= extent_.starts) return std::nullopt;
  return Place{extent_.place.region, extent_.place.offset + (address - extent_.begin)};
}

Place Access::locate_anew(Address address, unsigned lane) {
  const std::optional<Place> found = try_locate(address);
  const Place place = found ? *found : overrun(address, lane);
  if ((address & (bytes_ - 1)) == 0) return place;
  const char* const space = place.region == nullptr ? "local" : in_window(address, shared_window) ? "shared" : "global";
  report(Finding::Kind::misaligned, lane,
         std::string("at a ") + space + " address that is not a multiple of " + std::to_string(bytes_));
  throw Halt{Status::misaligned_address};
}

Place Access::overrun(Address address, unsigned lane) const {
  const auto out_of_bounds = [&](std::string_view problem, Finding::Detail detail = {}) {
    report(Finding::Kind::out_of_bounds, lane, problem, detail);
  };
  using enum Finding::Detail;
  Launch& launch = context_.launch;
  launch.scratch.reset();
  if (in_window(address, local_window)) {
    const bool returned = LocalAddress::slot(address) / 2 > context_.frame.depth;
    out_of_bounds(
        returned ? "in the local variables of a function that has returned" : "outside a function's local variables",
        returned ? dangling : none);
    const std::size_t place = LocalAddress::place(address);
    if (place + overrun_slack < context_.frame.local_end + 2 * overrun_slack) return {&launch.scratch};
  } else if (in_window(address, shared_window)) {
    std::vector<Block>& blocks = context_.warp.block->cluster->blocks;
    const unsigned rank = launch.rank_of(address);
    Block& block = rank < blocks.size() ? blocks[rank] : *context_.warp.block;
    out_of_bounds(block.alive == 0 ? "in the shared memory of a block that has exited" : "outside a shared array",
                  block.alive == 0 ? dangling : none);
    const std::size_t place = SharedAddress::place(address);
    if (place <= launch.shared_bytes - bytes_) return {&block.shared, place};
    if (place < launch.shared_bytes + reserved_shared_bytes) return {&launch.scratch};
  } else if (launch.machine.memory.was_freed(address)) {
    out_of_bounds("in memory that was freed", dangling);
    return {&launch.scratch};
  } else if (const Region* region = launch.machine.memory.near(address)) {
    const bool variable = region->use != Region::Use::allocation && region->use != Region::Use::heap;
    out_of_bounds("at offset " + std::to_string(static_cast<std::int64_t>(address - region->address)) +
                  (variable ? " of a variable of " : " of an allocation of ") + std::to_string(region->size) +
                  " bytes");
    return {&launch.scratch};
  } else if (const Finding::Detail detail = stray_pointer(address); detail == null_pointer) {
    out_of_bounds("through a null pointer", detail);
  } else if (detail != host_address) {
    out_of_bounds("at an address that belongs to no allocation");
  } else if (launch.check && launch.machine.roles.of(launch.machine.sites, context_.site()).called) {
    out_of_bounds("of the host's table of virtual functions, since the object was built on the host", host_object);
  } else {
    out_of_bounds("at an address of the host", detail);
  }
  throw Halt{Status::illegal_address};
}

void Access::report(Finding::Kind kind, unsigned lane, std::string_view problem, Finding::Detail detail) const {
  context_.launch.findings.report(kind, context_.event(lane), {},
                                  [&] {
                                    return std::string("A thread ") + (writes_ ? "writes " : "reads ") +
                                           std::to_string(bytes_) + (bytes_ == 1 ? " byte " : " bytes ") +
                                           std::string(problem) + ".";
                                  },
                                  {detail});
}

}  // namespace cushrink::emulator
