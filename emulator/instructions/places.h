#pragma once

#include "emulator/checker/undefined.h"
#include "emulator/machine/access.h"

namespace cushrink::emulator {

// Runs a function for each lane, in a loop that can be vectorised if the warp is full.
template <typename Visit>
void for_each_lane(Lanes lanes, Visit visit) {
  if (lanes == all_lanes) {
    for (unsigned lane = 0; lane < warp_size; ++lane) visit(lane);
  } else {
    for (const unsigned lane : LanesOf{lanes}) visit(lane);
  }
}

// Where one memory instruction leads for each active lane. Making it checks the addresses and looks for races.
class Places {
 public:
  Places(const Context& context, const Instruction& instruction)
      : access(context, instruction.mode.type.bytes() * instruction.elements, instruction.writes),
        bytes(instruction.mode.type.bytes()) {
    require_defined(context, instruction.sources[0], "decides an address");
    const Space space = instruction.space;
    const Word offset = instruction.offset;
    const Word* const addresses = context.row(instruction.sources[0]);
    const unsigned first = first_lane(context.lanes);
    Word differences = 0;
    for_each_lane(context.lanes, [&](unsigned lane) { differences |= addresses[lane] ^ addresses[first]; });
    uniform_ = differences == 0;
    bool shared_with_others = false;
    for (const unsigned lane : LanesOf{uniform_ ? lane_bit(first) : context.lanes}) {
      const Place place = access.locate(to_generic(space, addresses[lane] + offset), lane);
      regions_[uniform_ ? 0 : lane] = place.region;
      offsets_[uniform_ ? 0 : lane] = place.offset;
      shared_with_others |= place.region != nullptr && place.region->use != Region::Use::constant;
    }
    if (!context.check || !shared_with_others) return;
    if (instruction.releases) context.launch.races.fence(context, instruction.block_scope);
    for (const unsigned lane : LanesOf{context.lanes}) {
      const Place place = of(lane, 0);
      if (place.region != nullptr)
        context.launch.races.access(context, instruction, lane, *place.region, place.offset,
                                    bytes * instruction.elements);
    }
  }

  Place of(unsigned lane, unsigned element) const {
    return {regions_[uniform_ ? 0 : lane], offsets_[uniform_ ? 0 : lane] + element * bytes};
  }
  // Variables and arguments of a debug build: one row of local memory serves all lanes.
  bool in_one_local_row() const { return uniform_ && regions_[0] == nullptr; }
  bool is_uniform() const { return uniform_; }

  Access access;
  const unsigned bytes;

 private:
  bool uniform_;
  PerLane<Region*> regions_;
  PerLane<std::size_t> offsets_;
};

}  // namespace cushrink::emulator
