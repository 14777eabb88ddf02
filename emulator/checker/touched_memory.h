#pragma once

#include <array>
#include <map>

#include "emulator/checker/findings.h"
#include "emulator/machine/region.h"

namespace cushrink::emulator {

// Collects a launch's footprint.
class TouchedMemory {
 public:
  explicit TouchedMemory(const Findings& findings) : findings_(findings) {}

  // Ignores memory that the host and other launches cannot reach.
  void add(const Region& region, std::size_t offset, std::size_t bytes, Footprint::Use use, Event event);
  Footprint footprint() const;

 private:
  static constexpr std::size_t page_bytes = 1024;
  // For each byte, one more than the index in `sites_` of the first to use it.
  using Page = std::array<std::uint16_t, page_bytes>;
  using PageKey = std::pair<Footprint::Use, Address>;

  std::uint16_t mark_of(Event event);

  const Findings& findings_;
  std::map<PageKey, Page> pages_;
  std::map<PageKey, Page>::value_type* latest_ = nullptr;
  std::vector<Site> sites_;
  std::map<SiteId, std::uint16_t> marks_;
  std::pair<SiteId, std::uint16_t> latest_mark_;
};

}  // namespace cushrink::emulator
