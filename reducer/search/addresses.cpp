#include "reducer/search/addresses.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

namespace cushrink {
namespace {

// With the top bit clear, adding an offset never wraps.
Address first_address(std::uint64_t seed) { return seed >> 1; }

// For each part, whether it keeps the addresses of the text that it was copied from.
std::vector<bool> find_heirs(const std::vector<Splice::Part>& parts) {
  std::vector<std::size_t> longest_first(parts.size());
  std::iota(longest_first.begin(), longest_first.end(), 0);
  std::ranges::sort(longest_first, std::greater{}, [&](std::size_t i) { return parts[i].to.size(); });
  std::vector<bool> heirs(parts.size());
  std::set<Range> claimed;
  for (const std::size_t i : longest_first) {
    if (!parts[i].copied) continue;
    const auto after = claimed.lower_bound({parts[i].from.end, 0});
    if (after != claimed.begin() && std::prev(after)->overlaps(parts[i].from)) continue;
    claimed.insert(parts[i].from);
    heirs[i] = true;
  }
  return heirs;
}

}  // namespace

Addresses::Addresses(std::vector<Run> runs) : by_offset_(std::move(runs)), by_address_(by_offset_) {
  std::ranges::sort(by_address_, {}, &Run::address);
}

Addresses::Addresses(std::uint32_t size, std::uint64_t seed) : Addresses({{0, size, first_address(seed)}}) {}

Addresses Addresses::after(const Splice& splice, std::uint64_t seed) const {
  const std::vector<bool> heirs = find_heirs(splice.parts);
  std::vector<Run> runs;
  for (std::size_t i = 0; i < splice.parts.size(); ++i) {
    const auto& [to, from, copied] = splice.parts[i];
    if (!heirs[i]) {
      runs.push_back({to.begin, to.size(), first_address(seed) + to.begin});
      continue;
    }
    for (auto run = run_at(from.begin); run != by_offset_.end() && run->offset < from.end; ++run) {
      const std::uint32_t begin = std::max(run->offset, from.begin);
      const std::uint32_t end = std::min(run->offset + run->size, from.end);
      runs.push_back({to.begin + (begin - from.begin), end - begin, run->address + (begin - run->offset)});
    }
  }
  return Addresses(std::move(runs));
}

std::vector<Addresses::Run>::const_iterator Addresses::run_at(std::uint32_t offset) const {
  return std::prev(std::ranges::upper_bound(by_offset_, offset, {}, &Run::offset));
}

Address Addresses::at(std::uint32_t offset) const {
  const auto run = run_at(offset);
  return run->address + (offset - run->offset);
}

std::optional<std::uint32_t> Addresses::find(Address address) const {
  const auto after = std::ranges::upper_bound(by_address_, address, {}, &Run::address);
  if (after == by_address_.begin()) return {};
  const Run& run = *std::prev(after);
  if (address - run.address >= run.size) return {};
  return run.offset + (address - run.address);
}

void to_json(nlohmann::json& json, const Addresses& addresses) {
  json = nlohmann::json::array();
  for (const Addresses::Run& run : addresses.by_offset_) json.push_back({run.offset, run.size, run.address});
}

void from_json(const nlohmann::json& json, Addresses& addresses) {
  std::vector<Addresses::Run> runs;
  for (const nlohmann::json& run : json) runs.push_back({run.at(0), run.at(1), run.at(2)});
  addresses = Addresses(std::move(runs));
}

}  // namespace cushrink
