#pragma once

#include "emulator/checker/undefined.h"
#include "emulator/instructions/transfer.h"
#include "emulator/machine/access.h"

namespace cushrink::emulator {

// Where one memory instruction leads for each active lane. Making it checks the addresses and looks for races.
class Places {
 public:
  Places(const Context& context, const Instruction& instruction)
      : access(context, instruction.mode.type.bytes() * instruction.elements, instruction.writes),
        bytes(instruction.mode.type.bytes()) {
    require_defined(context, instruction.sources[0], "decides an address");
    locate(context, instruction);
    if (context.check && (!together_ || region_ != nullptr)) look_for_races(context, instruction);
    if (context.launch.request.wants_footprint) note_footprint(context, instruction);
  }

  Place of(unsigned lane, unsigned element) const {
    return {together_ ? region_ : regions_[lane], offsets_[lane] + element * bytes};
  }
  const PerLane<std::size_t>& offsets() const { return offsets_; }
  // Null unless all lanes are in one region.
  Region* common_region() const { return together_ ? region_ : nullptr; }
  // The variables and arguments of a debug build: one row of local memory serves all lanes.
  bool in_one_local_row() const { return in_one_local_row_; }

  Access access;
  const unsigned bytes;

 private:
  void locate(const Context& context, const Instruction& instruction) {
    const Space space = instruction.space;
    const Word offset = instruction.offset;
    const Word* const bases = context.row(instruction.sources[0]);
    const unsigned first = first_lane(context.lanes);
    const Address address = to_generic(space, bases[first] + offset);
    region_ = access.locate(address, first).region;
    const Word mask = low_bits(space == Space::shared ? 32 : 64);
    const Address window = address - ((bases[first] + offset) & mask);
    together_ = access.locate_all(context.lanes, offsets_,
                                  [=](unsigned lane) { return window + ((bases[lane] + offset) & mask); });
    if (!together_) {
      for (const unsigned lane : LanesOf{context.lanes}) {
        const Place place = access.locate(to_generic(space, bases[lane] + offset), lane);
        regions_[lane] = place.region;
        offsets_[lane] = place.offset;
      }
    } else if (region_ == nullptr) {
      std::size_t differences = 0;
      for_each_lane(context.lanes, [&](unsigned lane) { differences |= offsets_[lane] ^ offsets_[first]; });
      in_one_local_row_ = differences == 0;
    }
  }

  void look_for_races(const Context& context, const Instruction& instruction) const {
    Races& races = context.launch.races;
    if (instruction.releases) {
      races.fence(context.warp, context.lanes, instruction.scope, true, false);
    } else if (instruction.run == store && instruction.strength == Strength::atomic) {
      races.publish_reads(context.warp, context.lanes);
    }
    if (together_) return races.access(context, instruction, context.lanes, *region_, offsets_);
    for (const unsigned lane : LanesOf{context.lanes}) {
      if (regions_[lane] != nullptr) races.access(context, instruction, lane_bit(lane), *regions_[lane], offsets_);
    }
  }

  void note_footprint(const Context& context, const Instruction& instruction) const {
    using enum Footprint::Use;
    const auto use = !instruction.writes                        ? read
                     : instruction.strength == Strength::atomic ? Footprint::Use::atomic
                                                                : written;
    for (const unsigned lane : LanesOf{context.lanes}) {
      const auto [region, offset] = of(lane, 0);
      if (region != nullptr)
        context.launch.touched.add(*region, offset, bytes * instruction.elements, use, context.event(lane));
    }
  }

  bool together_ = false;  // In one array, so that region_ serves for regions_.
  bool in_one_local_row_ = false;
  Region* region_ = nullptr;
  PerLane<Region*> regions_;
  PerLane<std::size_t> offsets_;
};

}  // namespace cushrink::emulator
