#include <cstring>

#include "emulator/checker/undefined.h"
#include "emulator/instructions/formats.h"
#include "emulator/instructions/fragments.h"
#include "emulator/instructions/sampling.h"
#include "emulator/instructions/table.h"
#include "emulator/instructions/temporaries.h"
#include "emulator/machine/access.h"

// The sources of these instructions are the object, then the layer if there is one, then the coordinates.
// Mode::variant is the Geometry.
namespace cushrink::emulator {
namespace {

enum class Boundary : std::uint8_t { trap, clamp, zero };

Geometry geometry_of(const Instruction& instruction) { return static_cast<Geometry>(instruction.mode.variant); }

bool is_valid(const Texture& texture) {
  const bool has_channels = (texture.channels == 1 || texture.channels == 2 || texture.channels == 4) &&
                            (texture.channel_bits == 8 || texture.channel_bits == 16 || texture.channel_bits == 32);
  return has_channels && std::ranges::count(texture.extent, 0) == 0;
}

Texture read_object(const Context& context, Address object) {
  const std::optional<Place> place = Access(context, sizeof(Texture), false).try_locate(object);
  Texture texture{.channels = 0};
  if (place && place->region != nullptr) std::memcpy(&texture, place->region->data + place->offset, sizeof texture);
  if (is_valid(texture)) return texture;
  context.launch.findings.report(Finding::Kind::out_of_bounds, context.event(first_lane(context.lanes)), {}, [] {
    return "A thread uses a texture or surface object that was never created, or has been destroyed.";
  });
  throw Halt{Status::illegal_address};
}

// Runs a handler for each group of lanes that name the same object.
template <void (*Handle)(const Context&, const Instruction&, const Texture&)>
void for_each_object(Context& context, const Instruction& instruction) {
  for (unsigned i = 0; i < instruction.target; ++i)
    require_defined(context, instruction.sources[i], "decides an address");
  const Word* const objects = context.row(instruction.sources[0]);
  Context group = context;
  for (Lanes rest = context.lanes; rest != 0; rest &= ~group.lanes) {
    const Address object = objects[first_lane(rest)];
    group.lanes = 0;
    for (const unsigned lane : LanesOf{rest}) group.lanes |= objects[lane] == object ? lane_bit(lane) : 0;
    Handle(group, instruction, read_object(group, object));
  }
}

// The layer comes out as the last of the three.
TexelIndex whole_coordinates(const Context& context, const Instruction& instruction, unsigned lane) {
  const Geometry geometry = geometry_of(instruction);
  const auto source = [&](unsigned i) { return sign_extend(context.row(instruction.sources[1 + i])[lane], 32); };
  TexelIndex index{};
  for (unsigned axis = 0; axis < axes_of(geometry); ++axis) index[axis] = source(is_layered(geometry) + axis);
  if (is_layered(geometry)) index[2] = source(0) & 0xffff;
  return index;
}

Taps taps_of(const Context& context, const Instruction& instruction, const Texture& texture, unsigned lane,
             bool blends) {
  if (!instruction.mode.from.is_float()) {
    return {1, {Tap{texel_address(texture, whole_coordinates(context, instruction, lane))}}};
  }
  const Geometry geometry = geometry_of(instruction);
  const auto source = [&](unsigned i) { return context.row(instruction.sources[1 + i])[lane]; };
  std::array<float, 3> point{};
  for (unsigned axis = 0; axis < axes_of(geometry); ++axis) point[axis] = as_float(source(is_layered(geometry) + axis));
  // The texture unit's arithmetic is not documented, and is matched only on the values that the tests try.
  if (blends || geometry >= Geometry::cube) context.launch.result.inexact = true;
  return taps_at(texture, geometry, point, is_layered(geometry) ? source(0) : 0, blends);
}

using Texel = std::array<Element, 4>;

// A fetch by index gives zeros beyond the end, and has no border.
PerLane<Texel> read_tap(const Context& context, const Instruction& instruction, const Texture& texture,
                        const PerLane<Taps>& taps, unsigned tap) {
  const Temporaries memory(context, Space::global);
  Lanes inside = 0;
  for (const unsigned lane : LanesOf{context.lanes}) {
    memory.address(lane) = taps[lane].taps[tap].address.value_or(0);
    if (taps[lane].taps[tap].address) inside |= lane_bit(lane);
  }
  memory.load(inside, {.bits = texture.channel_bits}, texture.channels);
  PerLane<Texel> texels;
  for (const unsigned lane : LanesOf{context.lanes}) {
    for (unsigned channel = 0; channel < 4; ++channel) {
      Element& cell = texels[lane][channel];
      if (channel >= texture.channels || (!has_lane(inside, lane) && !instruction.mode.from.is_float())) continue;
      if (has_lane(inside, lane)) {
        cell = read_field(context, {memory.value(channel), 0, texture.channel_bits}, lane);
        cell.bits = channel_value(texture, cell.bits);
      } else {
        cell.bits = border_value(texture, channel);
      }
    }
  }
  return texels;
}

PerLane<Taps> taps_of(const Context& context, const Instruction& instruction, const Texture& texture, bool blends) {
  PerLane<Taps> taps;
  for (const unsigned lane : LanesOf{context.lanes}) taps[lane] = taps_of(context, instruction, texture, lane, blends);
  return taps;
}

void give(const Context& context, Row row, unsigned lane, Element cell) {
  if (cell.taint) cell.taint.bits = ~Word{0};
  write_field(context, {row, 0, 32}, lane, cell);
}

// A texel that has no weight may be anything.
void blend(const Context& context, const Instruction& instruction, const Texture& texture) {
  const PerLane<Taps> taps = taps_of(context, instruction, texture, true);
  PerLane<std::array<Blend, 4>> values{};
  PerLane<std::array<Taint, 4>> taints{};
  for (unsigned tap = 0; tap < taps[first_lane(context.lanes)].count; ++tap) {
    const PerLane<Texel> texels = read_tap(context, instruction, texture, taps, tap);
    for (const unsigned lane : LanesOf{context.lanes}) {
      const double weight = taps[lane].taps[tap].weight;
      for (unsigned channel = 0; channel < 4 && weight != 0; ++channel) {
        values[lane][channel][tap] = {as_float(texels[lane][channel].bits), weight};
        taints[lane][channel].add(texels[lane][channel].taint);
      }
    }
  }
  for (const unsigned lane : LanesOf{context.lanes}) {
    for (unsigned channel = 0; channel < 4; ++channel) {
      const Element sum{blended_value(texture, values[lane][channel]), taints[lane][channel]};
      give(context, instruction.destinations[channel], lane, sum);
    }
  }
}

void fetch(const Context& context, const Instruction& instruction, const Texture& texture) {
  if (texture.filters && instruction.mode.from.is_float()) return blend(context, instruction, texture);
  const PerLane<Texel> texels =
      read_tap(context, instruction, texture, taps_of(context, instruction, texture, false), 0);
  for (const unsigned lane : LanesOf{context.lanes}) {
    for (unsigned channel = 0; channel < 4; ++channel) {
      give(context, instruction.destinations[channel], lane, texels[lane][channel]);
    }
  }
}

// Mode::combine is the channel. The four texels come counter-clockwise from the lower left.
void gather(const Context& context, const Instruction& instruction, const Texture& texture) {
  constexpr unsigned corners[] = {2, 3, 1, 0};
  const PerLane<Taps> taps = taps_of(context, instruction, texture, true);
  for (unsigned i = 0; i < 4; ++i) {
    const PerLane<Texel> texels = read_tap(context, instruction, texture, taps, corners[i]);
    for (const unsigned lane : LanesOf{context.lanes}) {
      give(context, instruction.destinations[i], lane, texels[lane][instruction.mode.combine]);
    }
  }
}

void query(const Context& context, const Instruction& instruction, const Texture& texture) {
  for (const unsigned lane : LanesOf{context.lanes}) {
    give(context, instruction.destinations[0], lane, {texture.extent[instruction.mode.variant]});
  }
}

// Mode::combine is the Boundary. The first coordinate counts bytes. Returns the lanes that lie inside.
Lanes address_surface(const Context& context, const Instruction& instruction, Texture surface,
                      const Temporaries& memory) {
  const auto boundary = static_cast<Boundary>(instruction.mode.combine);
  const unsigned bytes = instruction.mode.type.bytes() * instruction.elements;
  const std::int64_t row_bytes = std::int64_t{surface.extent[0]} * surface.channels * surface.channel_bits / 8;
  surface.extent[0] = std::max<std::int64_t>(row_bytes - bytes + 1, 1);
  surface.channels = 1;
  surface.channel_bits = 8;
  Lanes inside = 0;
  for (const unsigned lane : LanesOf{context.lanes}) {
    TexelIndex index = whole_coordinates(context, instruction, lane);
    for (unsigned axis = 0; axis < 3 && boundary == Boundary::clamp; ++axis) {
      index[axis] = std::clamp<std::int64_t>(index[axis], 0, surface.extent[axis] - 1);
    }
    const auto address = texel_address(surface, index);
    if (!address && boundary == Boundary::trap) {
      context.launch.findings.report(Finding::Kind::out_of_bounds, context.event(lane), {},
                                     [] { return "A thread reaches outside a surface."; });
      throw Halt{Status::illegal_address};
    }
    memory.address(lane) = address.value_or(0);
    if (address) inside |= lane_bit(lane);
  }
  return inside;
}

void load_surface(const Context& context, const Instruction& instruction, const Texture& surface) {
  const Temporaries memory(context, Space::global);
  const Lanes inside = address_surface(context, instruction, surface, memory);
  const Type type = instruction.mode.type;
  memory.load(inside, type, instruction.elements);
  for (const unsigned lane : LanesOf{context.lanes}) {
    for (unsigned i = 0; i < instruction.elements; ++i) {
      const Element cell =
          has_lane(inside, lane) ? read_field(context, {memory.value(i), 0, type.bits}, lane) : Element{};
      write_field(context, {instruction.destinations[i], 0, type.bits}, lane, cell);
    }
  }
}

void store_surface(const Context& context, const Instruction& instruction, const Texture& surface) {
  const Temporaries memory(context, Space::global);
  const Lanes inside = address_surface(context, instruction, surface, memory);
  const Type type = instruction.mode.type;
  for (const unsigned lane : LanesOf{inside}) {
    for (unsigned i = 0; i < instruction.elements; ++i) {
      const Row value = instruction.sources[instruction.source_count - instruction.elements + i];
      write_field(context, {memory.value(i), 0, type.bits}, lane, read_field(context, {value, 0, type.bits}, lane));
    }
  }
  memory.store(inside, type, instruction.elements);
}

// Instruction::target counts the sources that matter to the address, for a vector of coordinates may be padded.
void take_object(Statement& s, std::size_t operand, Handler handler) {
  s.add_address(operand);
  const Geometry geometry = geometry_of(s.instruction);
  s.instruction.target = 1 + is_layered(geometry) + axes_of(geometry);
  if (s.instruction.source_count < s.instruction.target) throw Refusal{"it has too few coordinates"};
  s.instruction.run = handler;
  s.instruction.spread = Spread::handled;
  s.scopes.reserve_temporaries();
}

// With one mipmap level, the operands that choose a level change nothing.
void take_fetch(Statement& s, Handler handler) {
  s.mode.variant = s.take_one({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"});
  const std::size_t level_operands = s.take_any({"base", "level", "grad"}).value_or(0);
  s.take_one({"v4"});
  s.mode.type = s.take_type();
  s.mode.from = s.take_type();
  s.add_destination(0);
  if (s.operand_count() != 2 + level_operands || s.instruction.destination_count != 4 || s.mode.type.bits != 32) {
    throw Refusal{"offsets, depth comparisons and results that are halves are not emulated"};
  }
  take_object(s, 1, handler);
}

void decode_gather(Statement& s) {
  s.mode.combine = s.take_one({"r", "g", "b", "a"});
  take_fetch(s, for_each_object<gather>);
}

void decode_query(Statement& s) {
  s.mode.variant = s.take_one({"width", "height", "depth"});
  s.take_type();
  s.add_destination(0);
  s.add_address(1);
  s.instruction.target = 1;
  s.instruction.run = for_each_object<query>;
}

void take_surface_access(Statement& s) {
  s.take_one({"b"});
  s.mode.variant = s.take_one({"1d", "2d", "3d", "a1d", "a2d"});
  s.mode.combine = s.take_one({"trap", "clamp", "zero"});
  s.take_any({"ca", "cg", "cs", "cv", "wb", "wt"});
  s.instruction.elements = 1 << s.take_any({"v1", "v2", "v4"}).value_or(0);
  s.mode.type = s.take_type();
  if (s.mode.type.bits < 8) throw Refusal{"its type is unknown"};
}

void decode_surface_load(Statement& s) {
  take_surface_access(s);
  s.add_destination(0);
  take_object(s, 1, for_each_object<load_surface>);
}

void decode_surface_store(Statement& s) {
  take_surface_access(s);
  s.instruction.writes = true;
  take_object(s, 0, for_each_object<store_surface>);
  s.add_source(1, s.mode.type);
  if (s.instruction.source_count < s.instruction.target + s.instruction.elements)
    throw Refusal{"it has too few operands"};
}

constexpr Opcode opcodes[] = {
    {"tex", [](Statement& s) { take_fetch(s, for_each_object<fetch>); }},
    {"tld4", decode_gather},
    {"txq", decode_query},
    {"suq", decode_query},
    {"suld", decode_surface_load},
    {"sust", decode_surface_store},
};

}  // namespace

std::span<const Opcode> texture_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
