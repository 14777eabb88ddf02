// The descriptors of tensor copies, checked as the driver checks them.

#include <cstring>

#include "emulator/runtime/exports.h"
#include "emulator/tensor_map.h"

using namespace cushrink::runtime;
using cushrink::emulator::TensorMap;

namespace {

constexpr std::size_t map_bytes = 128;

bool is_valid(const TensorMap& map) {
  const unsigned alignment = map.interleave == 2 ? 32 : 16;
  const unsigned row_bytes = map.box[0] * map.element_bytes();
  for (unsigned axis = 0; axis < map.rank; ++axis) {
    if (map.sizes[axis] == 0 || map.sizes[axis] > std::uint64_t{1} << 32) return false;
    if (map.strides[axis] % alignment != 0 || map.strides[axis] >= std::uint64_t{1} << 40) return false;
  }
  if (map.address % alignment != 0 || (map.fills_with_nan && map.element < TensorMap::Element::f16)) return false;
  if (map.interleave != 0) return map.rank >= 3;
  return row_bytes % 16 == 0 &&
         (map.swizzle == TensorMap::Swizzle::none || row_bytes <= 16U << static_cast<unsigned>(map.swizzle));
}

cudaError_t encode_tiled(void* result, unsigned element, unsigned rank, void* address, const std::uint64_t* sizes,
                         const std::uint64_t* strides, const unsigned* box, const unsigned* element_strides,
                         unsigned interleave, unsigned swizzle, unsigned, unsigned fill) {
  if (element > static_cast<unsigned>(TensorMap::Element::tf32_ftz) ||
      swizzle > static_cast<unsigned>(TensorMap::Swizzle::bytes128))
    needs_gpu("makes a tensor map with packed elements or a swizzle of Blackwell's");
  if (!result || address_of(result) % 64 != 0 || rank == 0 || rank > TensorMap::most_dimensions || !sizes ||
      (rank > 1 && !strides) || !box || !element_strides || interleave > 2)
    return cudaErrorInvalidValue;
  TensorMap map{.address = address_of(address),
                .rank = static_cast<std::uint8_t>(rank),
                .element = static_cast<TensorMap::Element>(element),
                .interleave = static_cast<std::uint8_t>(interleave),
                .swizzle = static_cast<TensorMap::Swizzle>(swizzle),
                .fills_with_nan = fill != 0};
  for (unsigned axis = 0; axis < rank; ++axis) {
    if (box[axis] == 0 || box[axis] > 256 || element_strides[axis] == 0 || element_strides[axis] > 8)
      return cudaErrorInvalidValue;
    map.sizes[axis] = sizes[axis];
    map.strides[axis] = axis == 0 ? 0 : strides[axis - 1];
    map.box[axis] = static_cast<std::uint16_t>(box[axis]);
    map.element_strides[axis] = static_cast<std::uint8_t>(element_strides[axis]);
  }
  if (!is_valid(map)) return cudaErrorInvalidValue;
  std::memcpy(std::memset(result, 0, map_bytes), &map, sizeof map);
  return cudaSuccess;
}

cudaError_t replace_address(TensorMap* map, void* address) {
  if (!map || map->signature != TensorMap::encoded || address_of(address) % 16 != 0) return cudaErrorInvalidValue;
  map->address = address_of(address);
  return cudaSuccess;
}

}  // namespace

CUSHRINK_EXPORT(cuTensorMapEncodeTiled, encode_tiled, 12)
CUSHRINK_EXPORT(cuTensorMapReplaceAddress, replace_address, 2)
