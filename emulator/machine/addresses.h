#pragma once

#include "emulator/device.h"
#include "emulator/ptx/types.h"

// The layout of the generic address space. None of these ranges is one that Linux gives to the host.
namespace cushrink::emulator {

constexpr Address code_window = Address{0x10} << 40;
constexpr Address shared_window = Address{0x11} << 40;
constexpr Address local_window = Address{0x12} << 40;
constexpr Address window_size = Address{1} << 40;
constexpr Address global_begin = Address{0x20} << 40;
constexpr Address global_end = Address{0x50} << 40;

constexpr bool in_window(Address address, Address window) { return address - window < window_size; }

// A GPU maps memory in large pages, so an access this close to an allocation is a finding but not a fault.
constexpr std::size_t overrun_slack = 64 << 10;

constexpr Address function_address(std::uint32_t index) { return code_window + 16 * Address{index}; }

// Shared and local addresses carry a slot above the place where the bytes lie. The slot says which variable or frame
// the pointer was made for, so that an overrun is seen although it reaches its neighbour, as it does on a GPU.
template <unsigned PlaceBits>
struct SlottedAddress {
  static constexpr Address bias = Address{1} << (PlaceBits - 2);

  static constexpr Address make(std::size_t slot, std::size_t place) { return (slot << PlaceBits) + bias + place; }
  static constexpr std::size_t slot(Address address) { return (address % window_size) >> PlaceBits; }
  // Wraps round for an address below place 0.
  static constexpr std::size_t place(Address address) { return (address & low_bits(PlaceBits)) - bias; }
};

// Shared slot 0 is never valid. The variables follow these.
using SharedAddress = SlottedAddress<20>;
constexpr std::size_t reserved_shared_slot = 1;
constexpr std::size_t dynamic_shared_slot = 2;
constexpr std::size_t reserved_shared_bytes = 1024;  // Cooperative groups keep their scratch space there.

// A frame at depth d, counted from 1, has slot 2d for its variables and 2d + 1 for the operands of its calls.
using LocalAddress = SlottedAddress<22>;

// Global and constant addresses are generic already, and so are those of a kernel's parameters.
constexpr Address to_generic(Space space, Address address) {
  if (space == Space::shared) return shared_window + static_cast<std::uint32_t>(address);
  if (space == Space::local || (space == Space::parameter && address < window_size)) return local_window + address;
  return address;
}

}  // namespace cushrink::emulator
