#include "emulator/instructions/asynchronous.h"
#include "emulator/instructions/formats.h"
#include "emulator/instructions/full_addresses.h"
#include "emulator/instructions/table.h"
#include "emulator/machine/access.h"
#include "emulator/tensor_map.h"

// Copies a box of a tensor to or from shared memory. The sources are the address in shared memory, that of the
// mbarrier, the mask of blocks, the address of the tensor map, and the coordinates.
namespace cushrink::emulator {
namespace {

using Element = TensorMap::Element;

constexpr unsigned barrier_source = 2;
constexpr unsigned mask_source = 4;
constexpr unsigned map_source = 5;
constexpr unsigned first_coordinate = 7;
constexpr unsigned box_alignment = 128;
constexpr unsigned chunk_bytes = 16;  // What a swizzle moves as one.
constexpr unsigned longest_box_side = 256;
constexpr Word nan_fill = 0x7ff77ff77ff77ff7;

Races::Range locate_map(const Context& context, unsigned lane, Address address) {
  const Place place = Access(context, sizeof(TensorMap), false).try_locate(address).value_or(Place{});
  if (place.region != nullptr) return {place.region, place.offset, sizeof(TensorMap)};
  context.launch.findings.report(Finding::Kind::out_of_bounds, context.event(lane), {},
                                 [] { return "A tensor map is not in global, constant or parameter memory."; },
                                 {stray_pointer(address)});
  throw Halt{Status::illegal_address};
}

TensorMap read_map(const Context& context, unsigned lane, Races::Range range) {
  TensorMap map;
  std::memcpy(&map, range.region->data + range.offset, sizeof map);
  for (std::size_t i = 0; i < sizeof map; i += 8) range.region->read_taint(range.offset + i, 8);
  if (context.launch.request.wants_footprint)
    context.launch.touched.add(*range.region, range.offset, range.bytes, Footprint::Use::read, context.event(lane));
  return map;
}

// The box that one lane copies.
class Box {
 public:
  Box(const Context& context, const Instruction& instruction, unsigned lane)
      : map(read_map(context, lane,
                     locate_map(context, lane, address_at(context, instruction, map_source, Space::generic, lane)))) {
    if (map.signature != TensorMap::encoded || map.element > Element::tf32_ftz ||
        map.swizzle > TensorMap::Swizzle::bytes128 || std::ranges::max(map.box) > longest_box_side)
      refuse(context, "a copy whose tensor map was not encoded on the emulator");
    if (map.interleave != 0) refuse(context, "a copy of an interleaved tensor");
    if (map.rank != instruction.source_count - first_coordinate) throw Halt{Status::launch_failure};
    for (unsigned i = 0; i < map.rank; ++i) {
      require_defined(context, instruction.sources[first_coordinate + i], "decides an address");
      corner_[i] = sign_extend(word_at(context, instruction, first_coordinate + i, lane), 32);
      if (i != 0) rows_ *= count(i);
    }
    require_alignment(context, lane, map.address + corner_[0] * map.element_bytes(), chunk_bytes, false);
    if (rows_ * std::max<std::int64_t>(row_bytes(), 1) > context.launch.shared_bytes)
      throw Halt{Status::illegal_address};
  }

  std::uint32_t bytes() const { return rows_ * row_bytes(); }

  // `inside` gets an address in shared memory, one in the tensor and a size. `outside` gets what the tensor lacks.
  template <typename Inside, typename Outside>
  void for_each_part(Address shared, Inside inside, Outside outside) const {
    const std::int64_t size = map.element_bytes();
    const unsigned swizzle_chunks = 1 << static_cast<unsigned>(map.swizzle);
    const std::int64_t step = swizzle_chunks == 1 ? row_bytes() : chunk_bytes;
    const std::size_t pitch = std::max<std::size_t>(row_bytes(), swizzle_chunks * chunk_bytes);
    for (std::size_t row = 0; row < rows_; ++row) {
      const std::optional<Address> start = start_of_row(row);
      const std::int64_t first = start ? -corner_[0] * size : 0;
      const std::int64_t end = start ? first + static_cast<std::int64_t>(map.sizes[0]) * size : 0;
      for (std::int64_t at = 0; at < row_bytes(); at += step) {
        Address place = shared + row * pitch + at;
        place ^= place / 128 % swizzle_chunks * chunk_bytes;
        const std::int64_t from = std::clamp<std::int64_t>(first - at, 0, step);
        const std::int64_t to = std::clamp(end - at, from, step);
        outside(place, from);
        if (from != to) inside(place + from, *start - first + at + from, to - from);
        outside(place + to, step - to);
      }
    }
  }

  const TensorMap map;

 private:
  unsigned stride(unsigned dimension) const { return std::max<unsigned>(map.element_strides[dimension], 1); }
  std::size_t count(unsigned dimension) const {
    return (map.box[dimension] + stride(dimension) - 1) / stride(dimension);
  }
  std::int64_t row_bytes() const { return map.box[0] * map.element_bytes(); }

  std::optional<Address> start_of_row(std::size_t row) const {
    Address address = map.address;
    for (unsigned i = 1; i < map.rank; row /= count(i++)) {
      const std::uint64_t coordinate = corner_[i] + row % count(i) * stride(i);
      if (coordinate >= map.sizes[i]) return std::nullopt;
      address += coordinate * map.strides[i];
    }
    return address;
  }

  std::array<std::int64_t, TensorMap::most_dimensions> corner_{};
  std::size_t rows_ = 1;
};

Type type_of(Element element) {
  constexpr std::string_view names[] = {"u8",  "u16", "u32",  "s32", "u64", "s64", "f16",
                                        "f32", "f64", "bf16", "f32", "f32", "f32"};
  return *type_named(names[static_cast<unsigned>(element)]);
}

// To the nearest of 10 bits of fraction, and of two to the even one.
Word round_to_tensor_float(Word, Word bits) {
  constexpr Word dropped = low_bits(13);
  if (std::isnan(as_float(bits))) return low_bits(31) & ~dropped;
  return (bits + dropped / 2 + (bits >> 13 & 1)) & ~dropped;
}

void load_box(Context& context, const Instruction& instruction) {
  const auto barrier = [&](unsigned lane) {
    return address_at(context, instruction, barrier_source, Space::shared, lane);
  };
  const auto mask = [&](unsigned lane) { return word_at(context, instruction, mask_source, lane); };
  for (const unsigned lane : LanesOf{context.lanes}) {
    if (!await_receivers(context, lane, barrier(lane), mask(lane))) return;
  }
  for (const unsigned lane : LanesOf{context.lanes}) {
    const Box box(context, instruction, lane);
    const auto load = [&](Copier& copier, Address shared) {
      require_alignment(context, lane, shared, box_alignment, true);
      box.for_each_part(
          shared,
          [&](Address to, Address from, std::size_t bytes) {
            if (box.map.element < Element::tf32) return copier.move(lane, to, from, bytes);
            copier.combine(lane, to, from, bytes, 4, Strength::plain, round_to_tensor_float);
          },
          [&](Address to, std::size_t bytes) { copier.fill(lane, to, bytes, box.map.fills_with_nan ? nan_fill : 0); });
      return box.bytes();
    };
    copy_and_signal(context, lane, address_at(context, instruction, 0, Space::shared, lane), barrier(lane), mask(lane),
                    load);
  }
}

void store_box(Context& context, const Instruction& instruction) {
  Copier copier(context, Finding::Detail::missing_bulk_wait);
  for (const unsigned lane : LanesOf{context.lanes}) {
    const Box box(context, instruction, lane);
    const Address shared = address_at(context, instruction, 0, Space::shared, lane);
    require_alignment(context, lane, shared, box_alignment, false);
    Mode mode = instruction.mode;
    mode.type = type_of(box.map.element);
    mode.flush = box.map.element == Element::f32_ftz || box.map.element == Element::tf32_ftz;
    if (instruction.update != Update::none && mode.type.is_float() && mode.variant != 0)
      refuse(context, "a reduction of a floating-point tensor that is no sum");
    const Copier::Combine combine = reduction(mode);
    box.for_each_part(
        shared,
        [&](Address from, Address to, std::size_t bytes) {
          if (instruction.update == Update::none) return copier.move(lane, to, from, bytes);
          copier.combine(lane, to, from, bytes, mode.type.bytes(), Strength::atomic, combine);
        },
        [](Address, std::size_t) {});
  }
  add_to_open_group(context.warp.in_flight().bulk_copies, copier.issued(), context.lanes);
}

struct MapField {
  std::string_view name;
  void (*set)(TensorMap&, unsigned dimension, Word value);
};

// PTX numbers three of the types otherwise than the driver does.
Element element_numbered(Word number) {
  constexpr Element moved[] = {Element::f32_ftz, Element::f64, Element::bf16};
  const Word index = number - static_cast<Word>(Element::f64);
  return index < std::size(moved) ? moved[index] : static_cast<Element>(number);
}

constexpr MapField map_fields[] = {
    {"global_address", [](TensorMap& map, unsigned, Word value) { map.address = value; }},
    {"rank", [](TensorMap& map, unsigned, Word value) { map.rank = value + 1; }},
    {"box_dim", [](TensorMap& map, unsigned i, Word value) { map.box[i] = value; }},
    {"global_dim", [](TensorMap& map, unsigned i, Word value) { map.sizes[i] = value; }},
    {"global_stride",
     [](TensorMap& map, unsigned i, Word value) { map.strides[(i + 1) % TensorMap::most_dimensions] = value; }},
    {"element_stride", [](TensorMap& map, unsigned i, Word value) { map.element_strides[i] = value; }},
    {"elemtype", [](TensorMap& map, unsigned, Word value) { map.element = element_numbered(value); }},
    {"interleave_layout", [](TensorMap& map, unsigned, Word value) { map.interleave = value; }},
    {"swizzle_mode",
     [](TensorMap& map, unsigned, Word value) { map.swizzle = static_cast<TensorMap::Swizzle>(value); }},
    {"fill_mode", [](TensorMap& map, unsigned, Word value) { map.fills_with_nan = value != 0; }},
};

// The sources are the map's address, the value and the dimension.
void replace_field(Context& context, const Instruction& instruction) {
  for (const unsigned lane : LanesOf{context.lanes}) {
    const Races::Range range = locate_map(context, lane, address_at(context, instruction, 0, instruction.space, lane));
    TensorMap map = read_map(context, lane, range);
    map_fields[instruction.mode.variant].set(map, word_at(context, instruction, 3, lane) % TensorMap::most_dimensions,
                                             extend(context.row(instruction.sources[2])[lane], instruction.mode.type));
    map.signature = TensorMap::encoded;
    std::memcpy(range.region->data + range.offset, &map, sizeof map);
  }
}

void publish_map(Context& context, const Instruction& instruction) {
  const unsigned lane = first_lane(context.lanes);
  const Races::Range to = locate_map(context, lane, address_at(context, instruction, 0, Space::global, lane));
  const Races::Range from = locate_map(context, lane, address_at(context, instruction, 2, Space::shared, lane));
  std::memmove(to.region->data + to.offset, from.region->data + from.offset, sizeof(TensorMap));
  for (std::size_t i = 0; i < to.bytes; i += 8) to.region->write_taint(to.offset + i, 8, {});
}

void decode_tensor_map(Statement& s) {
  s.instruction.spread = Spread::handled;
  add_full_address(s, 0);
  if (s.take("cp_fenceproxy")) {
    s.drop_starting_with("");
    add_full_address(s, 1);
    add_constant(s, all_lanes);
    s.instruction.flow = Flow::collective;
    s.instruction.run = publish_map;
    return;
  }
  s.take_one({"replace"});
  s.take_one({"tile"});
  s.take_one({"b1024"});
  const auto* const field = std::ranges::find_if(map_fields, [&](const MapField& known) { return s.take(known.name); });
  if (field == std::end(map_fields)) throw Refusal{"its field is unknown"};
  s.mode.variant = field - map_fields;
  s.mode.type = s.take_type();
  s.instruction.space = s.take_space();
  s.add_source(s.operand_count() - 1, s.mode.type);
  s.add_source(1, {.bits = 32});
  s.instruction.run = replace_field;
}

constexpr Opcode opcodes[] = {{"tensormap", decode_tensor_map}};

}  // namespace

void decode_tensor_copy(Statement& s, bool reduces) {
  const unsigned rank = 1 + s.take_one({"1d", "2d", "3d", "4d", "5d"});
  const bool loads = s.take_space() == Space::shared;
  s.take_space();
  s.take("tile");
  s.take_one({loads ? "mbarrier::complete_tx::bytes" : "bulk_group"});
  if (reduces) take_reduction(s);
  add_full_address(s, loads ? 0 : 1);
  if (loads) add_full_address(s, 2);
  if (loads && s.take("multicast::cluster")) s.add_source(3, {.bits = 32});
  while (s.instruction.source_count < map_source) add_constant(s, 0);
  add_full_address(s, loads ? 1 : 0);
  if (s.instruction.source_count != first_coordinate + rank) throw Refusal{"its coordinates do not match its rank"};
  s.instruction.run = loads ? load_box : store_box;
}

std::span<const Opcode> tensor_map_opcodes() { return opcodes; }

}  // namespace cushrink::emulator
