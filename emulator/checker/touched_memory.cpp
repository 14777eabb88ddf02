#include "emulator/checker/touched_memory.h"

namespace cushrink::emulator {

// Sites beyond what a mark can tell apart share the last one.
std::uint16_t TouchedMemory::mark_of(Event event) {
  if (event.site == latest_mark_.first) return latest_mark_.second;
  if (!marks_.contains(event.site) && sites_.size() < UINT16_MAX) sites_.push_back(findings_.site_of(event));
  latest_mark_ = *marks_.try_emplace(event.site, sites_.size()).first;
  return latest_mark_.second;
}

void TouchedMemory::add(const Region& region, std::size_t offset, std::size_t bytes, Footprint::Use use, Event event) {
  if (region.address == 0 || region.use == Region::Use::parameters) return;
  const std::uint16_t mark = mark_of(event);
  for (Address address = region.address + offset; bytes != 0;) {
    const PageKey key{use, address / page_bytes};
    if (latest_ == nullptr || latest_->first != key) latest_ = &*pages_.try_emplace(key).first;
    const std::size_t count = std::min(bytes, page_bytes - address % page_bytes);
    for (std::uint16_t& first : std::span(latest_->second).subspan(address % page_bytes, count)) {
      if (first == 0) first = mark;
    }
    address += count;
    bytes -= count;
  }
}

Footprint TouchedMemory::footprint() const {
  Footprint result{.sites = sites_};
  for (const auto& [key, page] : pages_) {
    for (std::size_t i = 0; i < page_bytes; ++i) {
      if (page[i] == 0) continue;
      const Footprint::Range next{key.second * page_bytes + i, 1, key.first, page[i] - 1U};
      Footprint::Range* const last = result.ranges.empty() ? nullptr : &result.ranges.back();
      if (last != nullptr && last->address + last->size == next.address && last->use == next.use &&
          last->site == next.site) {
        ++last->size;
      } else {
        result.ranges.push_back(next);
      }
    }
  }
  return result;
}

}  // namespace cushrink::emulator
