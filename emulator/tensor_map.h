#pragma once

#include <array>
#include <cstdint>

namespace cushrink::emulator {

// What the 128 bytes of a CUtensorMap hold on the emulator. The fields are the arguments of cuTensorMapEncodeTiled,
// and the enumerations have the driver's values. Dimension 0 is the innermost.
struct TensorMap {
  enum class Element : std::uint8_t { u8, u16, u32, s32, u64, s64, f16, f32, f64, bf16, f32_ftz, tf32, tf32_ftz };
  enum class Swizzle : std::uint8_t { none, bytes32, bytes64, bytes128 };

  static constexpr unsigned most_dimensions = 5;
  static constexpr std::uint32_t encoded = 0x70616d74;

  std::uint64_t address = 0;
  std::array<std::uint64_t, most_dimensions> sizes{};    // In elements.
  std::array<std::uint64_t, most_dimensions> strides{};  // In bytes. strides[0] is not used: the driver's start at 1.
  std::array<std::uint16_t, most_dimensions> box{};
  std::array<std::uint8_t, most_dimensions> element_strides{};
  std::uint8_t rank = 0;
  Element element = Element::u8;
  std::uint8_t interleave = 0;  // A copy refuses all but 0.
  Swizzle swizzle = Swizzle::none;
  bool fills_with_nan = false;
  std::uint32_t signature = encoded;  // Tells a map from other bytes.

  unsigned element_bytes() const {
    constexpr std::array<std::uint8_t, 13> bytes{1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
    return bytes.at(static_cast<unsigned>(element));
  }
};

static_assert(sizeof(TensorMap) <= 128);

}  // namespace cushrink::emulator
