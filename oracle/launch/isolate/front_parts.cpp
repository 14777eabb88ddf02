#include "oracle/launch/isolate/front_parts.h"

#include <algorithm>

#include "oracle/launch/bytes.h"
#include "oracle/launch/isolate/typing.h"

namespace cushrink::launch {
namespace {

constexpr std::size_t kSmallBytes = 256 << 10;
constexpr std::size_t kGrowth = 32;
// A smaller number is a width, a radius or a mode, and a larger one may count the data.
constexpr std::int64_t kLeastCount = 1 << 14;

bool is_large(const Buffer& buffer) { return buffer.variable.empty() && buffer.bytes.size() > kSmallBytes; }

std::size_t largest_buffer(const Launch& launch) {
  std::size_t largest = 0;
  for (const Buffer& buffer : launch.buffers) {
    if (is_large(buffer)) largest = std::max(largest, buffer.bytes.size());
  }
  return largest;
}

// The count that is left.
std::uint64_t divide(std::uint64_t count, std::size_t parts) { return std::max<std::uint64_t>(count / parts, 1); }

// Whether any argument looked like a count of the data.
bool cut_counts(const Slice& slice, std::size_t bytes, std::size_t parts, Launch& launch) {
  bool found = false;
  for (std::size_t i = 0; i < slice.parameters.size(); i++) {
    const std::int64_t value = integer_argument(slice, launch, i).value_or(0);
    if (value < kLeastCount || static_cast<std::size_t>(value) > bytes) continue;
    store_bits(launch.parameters[i], divide(value, parts));
    found = true;
  }
  return found;
}

TypedLaunch front_part(const Slice& slice, const TypedLaunch& whole, std::size_t parts) {
  const Launch& from = whole.launch;
  Launch launch{from.kernel, from.grid, from.block, from.dynamic_shared_bytes, from.stack_limit, from.parameters};
  emulator::Dim3& grid = launch.grid;
  std::uint32_t& outermost = grid.z > 1 ? grid.z : grid.y > 1 ? grid.y : grid.x;
  // With no count to stop it, one block still works on all of its share.
  if (!cut_counts(slice, largest_buffer(from), parts, launch)) parts = std::min<std::size_t>(parts, outermost);
  outermost = divide(outermost, parts);
  for (const Buffer& buffer : from.buffers) {
    // Twice its share leaves room for a halo and for rounding.
    const std::size_t size = is_large(buffer) ? std::max(kSmallBytes, 2 * buffer.bytes.size() / parts) : SIZE_MAX;
    const auto end = buffer.bytes.begin() + std::min(size, buffer.bytes.size());
    launch.buffers.push_back({buffer.address, {buffer.bytes.begin(), end}, buffer.variable, buffer.unwritten});
  }
  return {std::move(launch), whole.elements};
}

}  // namespace

std::vector<TypedLaunch> front_parts(const Slice& slice, const TypedLaunch& whole) {
  std::vector<TypedLaunch> guesses;
  const std::size_t bytes = largest_buffer(whole.launch);
  for (std::size_t share = kSmallBytes / 2; share * kGrowth < bytes; share *= kGrowth) {
    TypedLaunch guess = front_part(slice, whole, bytes / share);
    const std::size_t size = largest_buffer(guess.launch);
    const bool is_new = guesses.empty() || size > largest_buffer(guesses.back().launch);
    if (size < bytes && is_new) guesses.push_back(std::move(guess));
  }
  return guesses;
}

}  // namespace cushrink::launch
