#pragma once

#include <array>
#include <cstdint>

namespace cushrink::emulator {

// What a texture or surface object stands for. Write it to device memory: the object is its address.
// It has one mipmap level. The enumerations have the values of CUDA's.
struct Texture {
  enum class Channel : std::uint8_t { signed_integer, unsigned_integer, floating };
  enum class Addressing : std::uint8_t { wrap, clamp, mirror, border };

  std::uint64_t data = 0;                        // The device address of the first texel.
  std::uint64_t row_bytes = 0;                   // A slice is extent[1] such rows.
  std::array<std::uint32_t, 3> extent{1, 1, 1};  // In texels, and 1 if absent. Layers and cube faces are slices.
  Channel channel = Channel::floating;
  std::uint8_t channel_bits = 32;
  std::uint8_t channels = 1;

  // A surface ignores the rest.
  std::array<Addressing, 3> addressing{};
  bool filters = false;  // cudaFilterModeLinear
  bool normalised_coordinates = false;
  bool normalised_values = false;  // cudaReadModeNormalizedFloat
  std::array<float, 4> border{};
};

}  // namespace cushrink::emulator
