#include "oracle/launch/isolate/front_parts.h"

#include <algorithm>
#include <set>
#include <utility>

#include "oracle/launch/bytes.h"
#include "oracle/launch/isolate/typing.h"

namespace cushrink::launch {
namespace {

constexpr std::size_t small_bytes = 256 << 10;
constexpr std::size_t growth = 32;
// A smaller number is a width, a radius or a mode, and a larger one may count the data.
constexpr std::int64_t least_count = 1 << 14;

bool is_large(const Buffer& buffer) { return buffer.variable.empty() && buffer.bytes.size() > small_bytes; }

std::size_t largest_buffer(const Launch& launch) {
  std::size_t largest = launch.cut_from;
  for (const Buffer& buffer : launch.buffers) {
    if (is_large(buffer)) largest = std::max(largest, buffer.bytes.size());
  }
  return largest;
}

// The count that is left.
std::uint64_t divide(std::uint64_t count, std::size_t parts) { return std::max<std::uint64_t>(count / parts, 1); }

// Of the arguments that look like a count of the data.
void cut_counts(const Slice& slice, std::size_t bytes, std::size_t parts, Launch& launch) {
  for (std::size_t i = 0; i < slice.parameters.size(); i++) {
    const std::int64_t value = integer_argument(slice, launch, i).value_or(0);
    if (value < least_count || static_cast<std::size_t>(value) > bytes) continue;
    store_bits(launch.parameters[i], divide(value, parts));
  }
}

// Where the arguments point into the buffer, in order. A pool may hold several arrays, far from its start.
std::set<std::size_t> entries_of(const Slice& slice, const Launch& launch, std::size_t buffer) {
  std::set<std::size_t> offsets;
  for (std::size_t i = 0; i < slice.parameters.size(); i++) {
    const std::span<const std::byte> argument = launch.parameters[i];
    for_each_leaf(slice, slice.parameters[i].type, argument, [&](const Leaf& leaf) {
      const TypeLayout& type = slice.types[leaf.type];
      if (type.kind != TypeLayout::Kind::pointer) return;
      const std::optional<Target> target = target_of(launch, load_bits(argument.subspan(leaf.offset, type.size)));
      if (target && target->buffer == buffer) offsets.insert(target->offset);
    });
  }
  return offsets.empty() ? std::set<std::size_t>{0} : offsets;
}

// A buffer for the `size` bytes after each entry. Those that meet become one.
std::vector<Buffer> windows_of(const Buffer& buffer, const std::set<std::size_t>& entries, std::size_t size) {
  std::vector<Buffer> windows;
  std::size_t end = 0;
  for (const std::size_t entry : entries) {
    if (windows.empty() || entry > end) {
      windows.push_back({.address = buffer.address + entry, .unwritten = buffer.unwritten});
      end = entry;
    }
    const std::size_t begin = std::exchange(end, std::min(entry + size, buffer.bytes.size()));
    Bytes& bytes = windows.back().bytes;
    bytes.insert(bytes.end(), buffer.bytes.begin() + begin, buffer.bytes.begin() + end);
  }
  return windows;
}

TypedLaunch front_part(const Slice& slice, const TypedLaunch& whole, std::size_t parts) {
  const Launch& from = whole.launch;
  Launch launch{from.kernel, from.grid, from.block, from.dynamic_shared_bytes, from.stack_limit, from.parameters};
  emulator::Dim3& grid = launch.grid;
  std::uint32_t& outermost = grid.z > 1 ? grid.z : grid.y > 1 ? grid.y : grid.x;
  cut_counts(slice, largest_buffer(from), parts, launch);
  outermost = divide(outermost, parts);
  const std::vector<BufferType> types = type_buffers(slice, from);
  std::vector<Element> elements;
  for (std::size_t i = 0; i < from.buffers.size(); i++) {
    const Buffer& buffer = from.buffers[i];
    // Twice its share leaves room for a halo and for rounding.
    std::size_t size = std::max(small_bytes, 2 * std::max(buffer.bytes.size(), from.cut_from) / parts);
    if (types[i].element) size -= size % slice.types[*types[i].element].size;
    std::ranges::move(is_large(buffer) ? windows_of(buffer, entries_of(slice, from, i), size) : std::vector{buffer},
                      std::back_inserter(launch.buffers));
    elements.resize(launch.buffers.size(), whole.elements[i]);
  }
  return {std::move(launch), std::move(elements)};
}

}  // namespace

std::vector<TypedLaunch> front_parts(const Slice& slice, const TypedLaunch& whole) {
  std::vector<TypedLaunch> guesses;
  const std::size_t bytes = largest_buffer(whole.launch);
  for (std::size_t share = small_bytes / 2; share * growth < bytes; share *= growth)
    guesses.push_back(front_part(slice, whole, bytes / share));
  return guesses;
}

}  // namespace cushrink::launch
