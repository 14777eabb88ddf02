#include "oracle/capture/touched_memory.h"

#include <algorithm>
#include <set>

#include "oracle/launch/bytes.h"

namespace cushrink::capture {
namespace {

using launch::Outcome;

constexpr std::uint64_t budget = 20'000'000;
// A smaller allocation is no pool, and its true end tells an overrun.
constexpr std::size_t smallest_pool = 1 << 20;
constexpr std::uint64_t alignment = 256;

bool may_be_pool(const Buffer& buffer) { return buffer.variable.empty() && buffer.bytes.size() >= smallest_pool; }

Launch split_at_arguments(const Launch& whole) {
  std::set<std::uint64_t> starts;
  for (const std::span<const std::byte> parameter : whole.parameters) {
    for (std::size_t at = 0; at + 8 <= parameter.size(); at += 8)
      starts.insert(launch::load_bits(parameter.subspan(at, 8)) / alignment * alignment);
  }
  Launch split = whole;
  split.buffers.clear();
  for (const Buffer& buffer : whole.buffers) {
    const std::uint64_t end = buffer.address + buffer.bytes.size();
    std::vector<std::uint64_t> cuts(starts.lower_bound(buffer.address), starts.lower_bound(end));
    if (!may_be_pool(buffer) || cuts.empty()) cuts = {buffer.address};
    cuts.push_back(end);
    const auto byte_at = [&](std::uint64_t address) { return buffer.bytes.data() + (address - buffer.address); };
    for (std::size_t i = 0; i + 1 < cuts.size(); i++)
      split.buffers.push_back({cuts[i], {byte_at(cuts[i]), byte_at(cuts[i + 1])}, buffer.variable});
  }
  return split;
}

// The other launch's buffers are parts of the whole's.
bool does_the_same(const Launch& whole, const Outcome& of_whole, const Launch& split, const Outcome& of_split) {
  if (of_split.end != Outcome::End::finished || of_split.instructions != of_whole.instructions) return false;
  for (std::size_t i = 0, j = 0; i < split.buffers.size(); i++) {
    while (split.buffers[i].address - whole.buffers[j].address >= whole.buffers[j].bytes.size()) j++;
    const std::span<const std::byte> part = of_split.buffers[i];
    const std::size_t offset = split.buffers[i].address - whole.buffers[j].address;
    if (!std::ranges::equal(part, std::span(of_whole.buffers[j]).subspan(offset, part.size()))) return false;
  }
  return true;
}

// A pointer must stay within its buffer, or it would no longer be known for one.
void cut_at_reach(Launch& launch, const Outcome& outcome) {
  for (std::size_t i = 0; i < launch.buffers.size(); i++) {
    Buffer& buffer = launch.buffers[i];
    if (!may_be_pool(buffer)) continue;
    std::size_t size = std::max<std::size_t>(outcome.reach[i], 1);
    for (const std::span<const std::byte> parameter : launch.parameters) {
      for (std::size_t at = 0; at + 8 <= parameter.size(); at += 8) {
        const std::uint64_t pointer = launch::load_bits(parameter.subspan(at, 8));
        if (std::ranges::count(launch.buffers, pointer, &Buffer::address) > 0) continue;
        if (pointer - buffer.address <= buffer.bytes.size()) size = std::max(size, pointer - buffer.address);
      }
    }
    buffer.bytes.resize(std::min(buffer.bytes.size(), (size + 15) / 16 * 16));
    buffer.bytes.shrink_to_fit();
  }
}

}  // namespace

Launch with_touched_memory(Launch launch, const std::string& ptx, launch::LaunchWorkers& workers) {
  if (std::ranges::none_of(launch.buffers, may_be_pool)) return launch;
  const auto emulate = [&](const Launch& given) {
    return workers.emulate({.built = true, .ptx = ptx}, {given}, budget, false, {.wants_reach = true});
  };
  const Outcome of_whole = emulate(launch);
  if (of_whole.end != Outcome::End::finished) return launch;
  Launch split = split_at_arguments(launch);
  const Outcome of_split = emulate(split);
  if (does_the_same(launch, of_whole, split, of_split)) {
    cut_at_reach(split, of_split);
    return split;
  }
  cut_at_reach(launch, of_whole);
  return launch;
}

}  // namespace cushrink::capture
