#pragma once

#include <optional>

#include "emulator/ptx/types.h"
#include "emulator/texture.h"

// Which texels a fetch reads, and what it makes of them.
namespace cushrink::emulator {

// In the order of PTX's modifiers.
enum class Geometry : std::uint8_t { line, plane, volume, layered_line, layered_plane, cube, layered_cube };

// How many coordinates it has, and whether a layer comes before them.
unsigned axes_of(Geometry geometry);
bool is_layered(Geometry geometry);

using TexelIndex = std::array<std::int64_t, 3>;

// Nothing if the texel lies outside.
std::optional<std::uint64_t> texel_address(const Texture& texture, TexelIndex index);

struct Tap {
  std::optional<std::uint64_t> address;  // Nothing for the border.
  double weight = 1;
};

// One tap, or with `blends` one for each corner around the point: bit n of a tap's number is its side on axis n.
struct Taps {
  unsigned count = 1;
  std::array<Tap, 8> taps;
};
Taps taps_at(const Texture& texture, Geometry geometry, std::array<float, 3> point, std::uint32_t layer, bool blends);

// What a register gets for the bits of one channel and beyond the edge.
Word channel_value(const Texture& texture, Word bits);
Word border_value(const Texture& texture, unsigned channel);

struct Weighted {
  float value = 0;
  double weight = 0;
};
// One channel of each tap. A tap with no weight has no value.
using Blend = std::array<Weighted, 8>;
// What linear filtering makes of it.
Word blended_value(const Texture& texture, const Blend& blend);

}  // namespace cushrink::emulator
