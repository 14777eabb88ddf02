#pragma once

#include <map>

#include "emulator/machine/addresses.h"
#include "emulator/machine/region.h"

namespace cushrink::emulator {

// The global address space. An address is never given out twice, so that a stale pointer stays invalid.
class GlobalMemory {
 public:
  GlobalMemory(bool check, std::size_t capacity) : check_(check), room_(capacity) {}

  // Null if there is no room.
  Region* allocate(Region::Use use, std::size_t size, Device::Memory kind = Device::Memory::device);
  void map_host(std::byte* pointer, std::size_t size);
  void free(Region& region);

  // The region that holds the whole range, or null.
  Region* find(Address address, std::size_t size = 1);
  // A region that the address misses by less than `overrun_slack`, or null.
  const Region* near(Address address) const;
  bool was_freed(Address address) const;

  std::size_t heap_bytes() const { return heap_bytes_; }
  void forget_histories();

 private:
  struct Entry {
    Region region;
    std::size_t charged;
  };

  bool check_;
  std::size_t room_;
  std::size_t heap_bytes_ = 0;
  Address next_ = global_begin;
  std::map<Address, Entry> regions_;
  std::map<Address, std::size_t> freed_;  // The latest only.
};

}  // namespace cushrink::emulator
