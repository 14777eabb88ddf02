#include "emulator/machine/memory.h"

#include <new>

namespace cushrink::emulator {
namespace {

constexpr std::size_t spacing = 1 << 20;
constexpr std::size_t granule = 64;
constexpr std::size_t remembered_frees = 4096;

// The entry with the greatest key that is not above the address.
template <typename Map>
auto at_or_below(Map& map, Address address) {
  const auto above = map.upper_bound(address);
  return above == map.begin() ? nullptr : &*std::prev(above);
}

}  // namespace

Region* GlobalMemory::allocate(Region::Use use, std::size_t size, Device::Memory kind) {
  if (size > room_ || next_ >= global_end) return nullptr;
  const bool on_device = kind == Device::Memory::device;
  const std::size_t charged = std::min(room_, align_up(std::max<std::size_t>(size, 1), granule));
  try {
    Region region(use, size, check_ && on_device && (use == Region::Use::allocation || use == Region::Use::heap));
    const Address address = region.address = on_device ? next_ : reinterpret_cast<Address>(region.data);
    if (on_device) next_ += align_up(size, spacing) + spacing;
    room_ -= charged;
    if (use == Region::Use::heap) heap_bytes_ += charged;
    return &regions_.insert_or_assign(address, Entry{std::move(region), charged}).first->second.region;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void GlobalMemory::map_host(std::byte* pointer, std::size_t size) {
  Region region(Region::Use::allocation, size, false, pointer);
  const Address address = region.address = reinterpret_cast<Address>(pointer);
  regions_.try_emplace(address, Entry{std::move(region), 0});
}

void GlobalMemory::free(Region& region) {
  const auto entry = regions_.find(region.address);
  room_ += entry->second.charged;
  if (region.use == Region::Use::heap) heap_bytes_ -= entry->second.charged;
  if (region.use != Region::Use::parameters) freed_[region.address] = region.size;
  if (freed_.size() > remembered_frees) freed_.erase(freed_.begin());
  regions_.erase(entry);
}

Region* GlobalMemory::find(Address address, std::size_t size) {
  auto* const entry = at_or_below(regions_, address);
  if (entry == nullptr) return nullptr;
  Region& region = entry->second.region;
  return size <= region.size && address - region.address <= region.size - size ? &region : nullptr;
}

const Region* GlobalMemory::near(Address address) const {
  const auto* below = at_or_below(regions_, address);
  if (below != nullptr && address - below->first < below->second.region.size + overrun_slack) {
    return &below->second.region;
  }
  const auto above = regions_.upper_bound(address);
  return above != regions_.end() && above->first - address < overrun_slack ? &above->second.region : nullptr;
}

bool GlobalMemory::was_freed(Address address) const {
  const auto* entry = at_or_below(freed_, address);
  return entry != nullptr && address - entry->first < entry->second;
}

void GlobalMemory::forget_histories() {
  for (auto& [address, entry] : regions_) entry.region.history = History(entry.region.size);
}

}  // namespace cushrink::emulator
