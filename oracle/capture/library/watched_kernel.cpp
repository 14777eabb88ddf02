#include "oracle/capture/library/watched_kernel.h"

#include <bit>
#include <deque>
#include <set>

#include "oracle/capture/library/connection.h"

namespace cushrink::capture {
namespace {

using protocol::MemoryRange;

constexpr std::size_t most_shapes = 4;
// An allocation may be a framework's whole pool, so only a window around each pointer is read.
constexpr std::size_t window_behind = std::size_t{20} << 20;
constexpr std::size_t window_ahead = std::size_t{128} << 20;
constexpr std::size_t most_bytes = std::size_t{512} << 20;
// A process's device addresses lie close together. Asking the driver about every other word would take too long.
constexpr std::uint64_t nearness = std::uint64_t{1} << 40;

// Reads the memory that a launch's pointers lead to, and that the pointers in there lead to.
class Reach {
 public:
  Reach(const protocol::DeviceMemory& memory, Snapshot& snapshot) : memory_(memory), snapshot_(snapshot) {}

  void add_variable(const std::string& name) {
    if (const MemoryRange range = memory_.variable(name.c_str()); range.size != 0) read(range, name);
  }

  void follow(std::span<const std::byte> bytes, bool any_word) {
    for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes.data() + at, 8);
      if (word != 0 && (any_word || word - example_ + nearness < 2 * nearness)) add(word);
    }
  }

  void finish() {
    for (; !unsearched_.empty(); unsearched_.pop_front()) {
      const Region& region = regions_.at(unsearched_.front());
      follow(region.bytes, !region.variable.empty());
    }
    std::vector<Region>& all = snapshot_.regions;
    for (auto& [address, region] : regions_) {
      if (!continues_.contains(address) || all.empty() || end_of(all.back()) != address) {
        all.push_back(std::move(region));
      } else {
        all.back().bytes.insert(all.back().bytes.end(), region.bytes.begin(), region.bytes.end());
        region.bytes = {};
      }
    }
  }

 private:
  static std::uint64_t end_of(const Region& region) { return region.address + region.bytes.size(); }

  void add(std::uint64_t pointer) {
    const auto next = regions_.upper_bound(pointer);
    const std::uint64_t known_end = next == regions_.begin() ? 0 : end_of(std::prev(next)->second);
    if (pointer < known_end) return;
    const MemoryRange whole = memory_.allocation_at(pointer);
    if (whole.size == 0) return;
    example_ = pointer;
    const std::uint64_t aligned = pointer / 256 * 256;
    const std::uint64_t begin = std::max({whole.address, known_end, aligned - std::min(aligned, window_behind)});
    std::uint64_t end = std::min(whole.address + whole.size, aligned + window_ahead);
    if (begin != whole.address || end != whole.address + whole.size) snapshot_.clipped = true;
    if (next != regions_.end()) end = std::min(end, next->first);
    if (begin != whole.address) continues_.insert(begin);
    read({begin, end - begin}, "");
  }

  void read(MemoryRange range, const std::string& variable) {
    Region region{.address = range.address, .variable = variable};
    if (range.size <= bytes_left_) region.bytes.resize(range.size);
    if (region.bytes.empty() || !memory_.read(range.address, region.bytes)) {
      snapshot_.clipped = true;
    } else if (regions_.emplace(range.address, std::move(region)).second) {
      bytes_left_ -= range.size;
      unsearched_.push_back(range.address);
    }
  }

  const protocol::DeviceMemory& memory_;
  Snapshot& snapshot_;
  std::map<std::uint64_t, Region> regions_;
  std::set<std::uint64_t> continues_;  // The regions that start inside an allocation.
  std::deque<std::uint64_t> unsearched_;
  std::size_t bytes_left_ = most_bytes;
  std::uint64_t example_ = 0;
};

}  // namespace

WatchedKernel::WatchedKernel(Sighting sighting) : orders_(ask(std::move(sighting))) {}

bool WatchedKernel::count(const Configuration& configuration) {
  if (++launches_ == orders_.wanted_launch) return true;
  if (!orders_.record) return false;
  const auto is_same = [&](const Configuration& shape) {
    return shape.grid == configuration.grid && shape.block == configuration.block;
  };
  const bool is_new = shapes_.size() < most_shapes && std::ranges::none_of(shapes_, is_same);
  if (is_new) shapes_.push_back(configuration);
  // The second, the eighth, the thirty-second.
  return is_new || (std::has_single_bit(launches_) && std::countr_zero(launches_) % 2 == 1);
}

void WatchedKernel::record(const Configuration& configuration, Parameters parameters,
                           const protocol::DeviceMemory& memory) {
  Snapshot snapshot{*orders_.kernel, launches_, configuration, std::move(parameters)};
  Reach reach(memory, snapshot);
  for (const std::string& name : orders_.variables) reach.add_variable(name);
  for (const std::vector<std::byte>& parameter : snapshot.parameters) reach.follow(parameter, true);
  reach.finish();
  orders_.variables.clear();
  for (const Region& region : snapshot.regions) {
    if (!region.variable.empty()) orders_.variables.push_back(region.variable);
  }
  orders_.record = offer(std::move(snapshot)) && orders_.record;
}

}  // namespace cushrink::capture
