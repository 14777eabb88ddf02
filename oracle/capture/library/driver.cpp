#include "oracle/capture/library/driver.h"

#include "oracle/capture/library/connection.h"

namespace cushrink::capture {
namespace {

using protocol::MemoryRange;

MemoryRange mapping_at(std::uint64_t address) {
  CUdeviceptr base = 0;
  std::size_t size = 0;
  return DRIVER(cuMemGetAddressRange)(&base, &size, address) == CUDA_SUCCESS ? MemoryRange{base, size} : MemoryRange{};
}

// All that cuMemAddressReserve set aside, or else the allocation.
MemoryRange reservation_at(std::uint64_t address) {
  MemoryRange range;
  DRIVER(cuPointerGetAttribute)(&range.address, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, address);
  DRIVER(cuPointerGetAttribute)(&range.size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, address);
  return range;
}

}  // namespace

void* driver_function(const char* name) {
  static void* const library = loaded_library("libcuda.so");
  return real_dlsym()(library, name);
}

// An array in a reservation may run on through several mappings.
MemoryRange GpuMemory::allocation_at(std::uint64_t address) const {
  MemoryRange range = mapping_at(address);
  if (range.size == 0) return range;
  const MemoryRange reserved = reservation_at(address);
  while (range.address + range.size < reserved.address + reserved.size) {
    const MemoryRange next = mapping_at(range.address + range.size);
    if (next.size == 0) break;
    range.size += next.size;
  }
  return range;
}

MemoryRange GpuMemory::variable(const char* name) const {
  CUdeviceptr address = 0;
  std::size_t size = 0;
  const bool found = DRIVER(cuModuleGetGlobal)(&address, &size, module_, name) == CUDA_SUCCESS;
  return found ? MemoryRange{address, size} : MemoryRange{};
}

bool GpuMemory::read(std::uint64_t address, std::span<std::byte> to) const {
  return DRIVER(cuMemcpyDtoH)(to.data(), address, to.size()) == CUDA_SUCCESS;
}

}  // namespace cushrink::capture
