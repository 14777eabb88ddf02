#include "emulator/instructions/sampling.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "emulator/instructions/formats.h"

namespace cushrink::emulator {
namespace {

using Addressing = Texture::Addressing;

// A GPU places a point between two texels in this many steps.
constexpr std::int64_t steps = 256;
// It first cuts a normalised coordinate to this many.
constexpr double coordinate_steps = 0x1p21;

std::int64_t modulo(std::int64_t value, std::int64_t divisor) { return (value % divisor + divisor) % divisor; }

std::int64_t whole_below(double value) {
  return std::isnan(value) ? 0 : static_cast<std::int64_t>(std::floor(std::clamp(value, -0x1p60, 0x1p60)));
}

std::int64_t addressed(std::int64_t index, std::int64_t size, Addressing addressing) {
  if (addressing == Addressing::border) return index;
  if (addressing == Addressing::clamp) return std::clamp<std::int64_t>(index, 0, size - 1);
  if (addressing == Addressing::wrap) return modulo(index, size);
  const std::int64_t folded = modulo(index, 2 * size);
  return folded < size ? folded : 2 * size - 1 - folded;
}

// The texels on both sides of a point, and how many steps it lies beyond the first.
struct Between {
  std::array<std::int64_t, 2> sides{};
  std::int64_t fraction = 0;
};

// Only normalised coordinates wrap or mirror.
Between locate(const Texture& texture, unsigned axis, double coordinate, bool blends) {
  const std::int64_t size = texture.extent[axis];
  Addressing addressing = texture.addressing[axis];
  if (!texture.normalised_coordinates && addressing != Addressing::border) addressing = Addressing::clamp;
  if (texture.normalised_coordinates) {
    coordinate = std::floor(coordinate * coordinate_steps) / coordinate_steps * static_cast<double>(size);
  }
  if (!blends) return {{addressed(whole_below(coordinate), size, addressing)}};
  const std::int64_t fixed = whole_below((coordinate - 0.5) * steps + 0.5);
  const std::int64_t fraction = modulo(fixed, steps);
  const std::int64_t first = (fixed - fraction) / steps;
  const bool is_clamped = addressing == Addressing::clamp && (first < 0 || first >= size - 1);
  return {{addressed(first, size, addressing), addressed(first + 1, size, addressing)}, is_clamped ? 0 : fraction};
}

// Turns a direction into a point on a face, and returns the face.
unsigned project_on_cube(std::array<float, 3>& point) {
  const auto [x, y, z] = point;
  const unsigned axis = std::fabs(z) >= std::max(std::fabs(x), std::fabs(y)) ? 2 : std::fabs(y) >= std::fabs(x) ? 1 : 0;
  const unsigned face = 2 * axis + (point[axis] < 0 ? 1 : 0);
  const std::array<std::array<float, 2>, 6> across{{{-z, -y}, {z, -y}, {x, z}, {x, -z}, {x, -y}, {-x, -y}}};
  const float distance = std::fabs(point[axis]);
  point = {(across[face][0] / distance + 1) / 2, (across[face][1] / distance + 1) / 2};
  return face;
}

// The axes z, x and y in turn split every weight in two, in whole steps. A tie goes to the far side, but along y only
// on the far side of x.
std::array<std::int64_t, 8> corner_weights(const std::array<Between, 3>& at) {
  std::array<std::int64_t, 8> weights{steps};
  for (const unsigned axis : {2, 0, 1}) {
    for (unsigned corner = 0; corner < weights.size(); ++corner) {
      if (has_lane(corner, axis)) continue;
      const std::int64_t half = steps / 2 - (axis == 1 && !has_lane(corner, 0) ? 1 : 0);
      const std::int64_t far = (weights[corner] * at[axis].fraction + half) / steps;
      weights[corner | 1 << axis] = far;
      weights[corner] -= far;
    }
  }
  return weights;
}

// The values keep four bits more than their format has, below the largest one's exponent.
double slice_sum(std::span<const Weighted> values, Type type) {
  int exponent = lowest_exponent_of(type);
  for (const auto [value, weight] : values) {
    if (std::isfinite(value) && value != 0) exponent = std::max(exponent, std::ilogb(value));
  }
  const double unit = std::ldexp(1, exponent - std::countr_zero(infinity_of(type)) - 4);
  double sum = 0;
  for (const auto [value, weight] : values) sum += weight * std::trunc(value / unit) * unit;
  return sum;
}

// The result is a normalised integer of 16 bits.
float normalised_sum(const Texture& texture, const Blend& blend) {
  const bool is_signed = texture.channel == Texture::Channel::signed_integer;
  const auto largest = static_cast<double>(low_bits(texture.channel_bits - is_signed));
  const auto largest_result = static_cast<double>(low_bits(16 - is_signed));
  double sum = 0;
  for (const auto [value, weight] : blend) sum += weight * std::round(value * largest);
  return static_cast<float>(std::floor(sum * largest_result / largest + 0.5) / largest_result);
}

}  // namespace

unsigned axes_of(Geometry geometry) {
  constexpr unsigned axes[] = {1, 2, 3, 1, 2, 3, 3};
  return axes[static_cast<int>(geometry)];
}

bool is_layered(Geometry geometry) { return geometry >= Geometry::layered_line && geometry != Geometry::cube; }

std::optional<std::uint64_t> texel_address(const Texture& texture, TexelIndex index) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (index[axis] < 0 || index[axis] >= texture.extent[axis]) return std::nullopt;
  }
  return texture.data + (index[2] * texture.extent[1] + index[1]) * texture.row_bytes +
         index[0] * texture.channels * texture.channel_bits / 8;
}

Taps taps_at(const Texture& texture, Geometry geometry, std::array<float, 3> point, std::uint32_t layer, bool blends) {
  const bool is_cube = geometry >= Geometry::cube;
  const unsigned faces = is_cube ? 6 : 1;
  std::array<Between, 3> at{};
  at[2].sides[0] = std::min(layer & 0xffff, std::max(texture.extent[2] / faces, 1U) - 1) * faces;
  Texture flat = texture;
  if (is_cube) {
    at[2].sides[0] += project_on_cube(point);
    flat.normalised_coordinates = true;
    flat.addressing.fill(Addressing::clamp);
  }
  // A line is filtered as a plane of one row, at y = 0.
  const unsigned axes = is_cube ? 2 : std::max(axes_of(geometry), blends ? 2U : 1U);
  for (unsigned axis = 0; axis < axes; ++axis) at[axis] = locate(flat, axis, point[axis], blends);
  const std::array weights = corner_weights(at);
  Taps found{blends ? 1U << axes : 1};
  for (unsigned corner = 0; corner < found.count; ++corner) {
    const TexelIndex index{at[0].sides[corner & 1], at[1].sides[corner >> 1 & 1], at[2].sides[corner >> 2]};
    found.taps[corner] = {texel_address(texture, index), static_cast<double>(weights[corner]) / steps};
  }
  return found;
}

Word channel_value(const Texture& texture, Word bits) {
  const bool is_signed = texture.channel == Texture::Channel::signed_integer;
  if (texture.channel == Texture::Channel::floating) {
    return texture.channel_bits == 32 ? bits : bits_of(static_cast<float>(value_of(bits, {Type::Kind::ieee, 16})));
  }
  const auto value = is_signed ? sign_extend(bits, texture.channel_bits) : static_cast<std::int64_t>(bits);
  if (!texture.normalised_values) return value;
  const auto largest = static_cast<float>(low_bits(texture.channel_bits - is_signed));
  return bits_of(std::max(static_cast<float>(value) / largest, -1.0F));
}

Word blended_value(const Texture& texture, const Blend& blend) {
  if (texture.normalised_values) return bits_of(normalised_sum(texture, blend));
  const Type type{Type::Kind::ieee, static_cast<std::uint8_t>(texture.channel_bits == 16 ? 16 : 32)};
  const double sum = slice_sum(std::span(blend).first(4), type) + slice_sum(std::span(blend).last(4), type);
  return channel_value(texture, round_to(type, sum, Rounding::nearest_away));
}

Word border_value(const Texture& texture, unsigned channel) {
  const float colour = texture.border[channel];
  if (texture.channel == Texture::Channel::floating) {
    if (texture.channel_bits == 32) return bits_of(colour);
    return channel_value(texture, round_to({Type::Kind::ieee, 16}, colour, Rounding::nearest));
  }
  if (!texture.normalised_values) return channel_value(texture, bits_of(colour) & low_bits(texture.channel_bits));
  const bool is_signed = texture.channel == Texture::Channel::signed_integer;
  const double scaled = std::clamp(colour, is_signed ? -1.0F : 0.0F, 1.0F) *
                        static_cast<double>(low_bits(texture.channel_bits - is_signed));
  return channel_value(texture, -whole_below(0.5 - scaled));
}

}  // namespace cushrink::emulator
