#include "emulator/instructions/transfer.h"

#include "emulator/instructions/atomic.h"
#include "emulator/instructions/places.h"

namespace cushrink::emulator {
namespace {

template <typename Visit>
[[gnu::always_inline]] inline void for_each_lane_in_order(Lanes lanes, bool downwards, Visit visit) {
  while (lanes != 0) {
    const unsigned lane = downwards ? std::bit_width(lanes) - 1 : first_lane(lanes);
    lanes ^= lane_bit(lane);
    visit(lane);
  }
}

// Tells the spin detector what a volatile or atomic instruction read, and where.
void observe_poll(const Context& context, const Places& places, Row results) {
  if (places.in_one_local_row()) return;
  Word signature = context.site();
  for (const unsigned lane : LanesOf{context.lanes}) {
    signature = (signature * 31 + places.of(lane, 0).offset) * 0x9e3779b97f4a7c15 + context.row(results)[lane];
  }
  context.warp.spin.observe(context.site(), signature);
}

void receive_taint(const Context& context, Row row, unsigned lane, Taint taint, Type type) {
  if (!taint) return context.registers->define(row, lane_bit(lane));
  if (taint.origin == no_site) taint.origin = context.site();
  if (type.is_signed()) taint.bits = extend(taint.bits, type);
  write_taint(context, row, lane, taint);
}

// What reaches global memory is output, unless it may be padding: that is only ever copied, as part of a wider value,
// of a struct, or byte by byte. It then loses its origin, so that the read which matters is the one that gets named.
Taint stored_taint(const Context& context, const Instruction& instruction, Place place, Row row, unsigned lane) {
  if (!context.check || !has_lane(context.registers->undefined(row), lane)) return {};
  const Word all = low_bits(instruction.mode.type.total_bits());
  Taint taint = read_taint(context, row, lane);
  taint.bits &= all;
  if (!taint.computed && instruction.part_of_aggregate) return {taint.bits};
  // An atomic store is a message to another thread, and counts where that thread uses it.
  if (instruction.run == store && instruction.strength == Strength::atomic) return taint;
  const bool is_global = place.region != nullptr && place.region->use != Region::Use::shared;
  if (is_global && taint && (taint.computed || (taint.bits == all && instruction.mode.type.bits > 8))) {
    report_undefined(context, lane, taint, "is written to global memory");
  }
  return taint;
}

// Returns the lanes that read undefined bits.
template <unsigned Bytes>
Lanes gather(Region& region, const PerLane<std::size_t>& offsets, unsigned element, Lanes lanes, Type type,
             Word* results) {
  const std::byte* const data = region.data + element * Bytes;
  for_each_lane(lanes,
                [&, type](unsigned lane) { results[lane] = extend(load_word(data + offsets[lane], Bytes), type); });
  Lanes undefined = 0;
  for (const unsigned lane : LanesOf{region.is_tracked() ? lanes : 0}) {
    if (region.read_taint(offsets[lane] + element * Bytes, Bytes)) undefined |= lane_bit(lane);
  }
  return undefined;
}

// A comparison of 128 bits is two elements, which succeed or fail together.
bool compares_equal(const Context& context, const Instruction& instruction, const Places& places, unsigned lane) {
  for (unsigned element = 0; element < instruction.elements; ++element) {
    const Word expected = context.row(instruction.sources[1 + element])[lane] & low_bits(8 * places.bytes);
    if (places.access.read(places.of(lane, element), lane, places.bytes) != expected) return false;
  }
  return true;
}

void atomic_on(const Context& context, const Instruction& instruction, const Places& places, unsigned lane,
               unsigned element, bool is_equal) {
  const Access& access = places.access;
  const unsigned bytes = places.bytes;
  const Place place = places.of(lane, element);
  const Row operand = instruction.sources[1 + element];
  const bool in_shared = place.region != nullptr && place.region->use == Region::Use::shared;
  const Word old = access.read(place, lane, bytes);
  const Word replacement = is_equal ? context.row(instruction.sources[1 + instruction.elements + element])[lane] : old;
  access.write(place, lane, bytes,
               atomic_result(instruction.mode, in_shared, old, context.row(operand)[lane], replacement));
  context.launch.signals += access.read(place, lane, bytes) != old;
  context.row(instruction.destinations[element])[lane] = old;
  if (!context.check) return access.write_taint(place, lane, bytes, {});
  const Taint before = access.read_taint(place, lane, bytes);
  Taint after = stored_taint(context, instruction, place, operand, lane);
  if (before && !is_exchange(instruction.mode)) {
    after = {low_bits(8 * bytes), before.origin == no_site ? context.site() : before.origin, true};
    if (!in_shared) report_undefined(context, lane, after, "in global memory is changed by an atomic operation");
  }
  access.write_taint(place, lane, bytes, after);
  receive_taint(context, instruction.destinations[element], lane, before, {});
}

}  // namespace

void load(Context& context, const Instruction& instruction) {
  const Places places(context, instruction);
  const Access& access = places.access;
  const unsigned bytes = places.bytes;
  const Type type{instruction.mode.type.kind, static_cast<std::uint8_t>(8 * bytes)};
  for (unsigned element = 0; element < instruction.elements; ++element) {
    const Row row = instruction.destinations[element];
    Word* const results = context.row(row);
    const Place first = places.of(first_lane(context.lanes), element);
    Lanes suspect = context.lanes;
    if (places.in_one_local_row()) {
      const Word* const words = access.local_row(first);
      for_each_lane(context.lanes, [=](unsigned lane) { results[lane] = extend(words[lane] >> first.shift(), type); });
      suspect &= context.warp.local.undefined(first.row());
    } else if (Region* const region = places.common_region()) {
      suspect = with_unsigned_of(bytes, [&](auto narrow) {
        return gather<sizeof narrow>(*region, places.offsets(), element, context.lanes, type, results);
      });
    } else {
      for (const unsigned lane : LanesOf{context.lanes})
        results[lane] = extend(access.read(places.of(lane, element), lane, bytes), type);
    }
    if (!context.check) continue;
    context.registers->define(row, context.lanes);
    for (const unsigned lane : LanesOf{suspect}) {
      if (const Taint taint = access.read_taint(places.of(lane, element), lane, bytes))
        receive_taint(context, row, lane, taint, type);
    }
  }
  if (instruction.strength != Strength::plain) observe_poll(context, places, instruction.destinations[0]);
}

// Where lanes write to one place, the lowest wins, as on a GPU. In the reversed order the highest does.
void store(Context& context, const Instruction& instruction) {
  const Places places(context, instruction);
  const Access& access = places.access;
  const unsigned bytes = places.bytes;
  for (unsigned element = 0; element < instruction.elements; ++element) {
    const Row row = instruction.sources[1 + element];
    const Word* const values = context.row(row);
    if (places.in_one_local_row()) {
      const Place place = places.of(first_lane(context.lanes), element);
      Word* const words = access.local_row(place);
      for_each_lane(context.lanes,
                    [=](unsigned lane) { words[lane] = place.insert(words[lane], bytes, values[lane]); });
      if (!context.check) continue;
      if ((context.registers->undefined(row) & context.lanes) == 0) {
        context.warp.local.define_bits(place.row(), context.lanes, place.insert(0, bytes, ~Word{0}));
        continue;
      }
    } else {
      for_each_lane_in_order(context.lanes, !context.launch.request.reversed,
                             [&](unsigned lane) { access.write(places.of(lane, element), lane, bytes, values[lane]); });
    }
    for (const unsigned lane : LanesOf{context.launch.machine.check ? context.lanes : 0}) {
      const Place place = places.of(lane, element);
      access.write_taint(place, lane, bytes, stored_taint(context, instruction, place, row, lane));
    }
  }
}

void atomic(Context& context, const Instruction& instruction) {
  const Places places(context, instruction);
  for_each_lane_in_order(context.lanes, context.launch.request.reversed, [&](unsigned lane) {
    const bool is_equal = is_comparison(instruction.mode) && compares_equal(context, instruction, places, lane);
    for (unsigned element = 0; element < instruction.elements; ++element)
      atomic_on(context, instruction, places, lane, element, is_equal);
  });
  if (instruction.destination_count != 0) observe_poll(context, places, instruction.destinations[0]);
}

}  // namespace cushrink::emulator
