#include "oracle/launch/isolate/thread_window.h"

#include <fmt/core.h>

#include <array>

#include "oracle/launch/bytes.h"
#include "oracle/launch/isolate/slice_edit.h"
#include "source/tokens.h"

namespace cushrink::launch {
namespace {

using emulator::Dim3;

constexpr const char* offsets = "cushrink_offsets";

struct Axis {
  const char* index;
  const char* extent;
  const char* member;
  Dim3 Launch::* shape;
  std::uint32_t Dim3::* count;

  std::uint32_t& of(Launch& launch) const { return launch.*shape.*count; }
  std::uint32_t of(const Launch& launch) const { return launch.*shape.*count; }
};

constexpr std::array<Axis, 6> axes{{{"blockIdx", "gridDim", "z", &Launch::grid, &Dim3::z},
                                    {"blockIdx", "gridDim", "y", &Launch::grid, &Dim3::y},
                                    {"blockIdx", "gridDim", "x", &Launch::grid, &Dim3::x},
                                    {"threadIdx", "blockDim", "z", &Launch::block, &Dim3::z},
                                    {"threadIdx", "blockDim", "y", &Launch::block, &Dim3::y},
                                    {"threadIdx", "blockDim", "x", &Launch::block, &Dim3::x}}};

constexpr std::size_t grid_axes = 3;

// What stands for an axis's index and extent. An empty text leaves it as it is.
struct Spelling {
  std::string index;
  std::string extent;
};
using Spellings = std::array<Spelling, axes.size()>;

Edit respell(const Source& source, const Spellings& spellings) {
  const std::vector<Token> tokens = tokenize(source.text());
  Edit edit;
  for (std::size_t at = 0; at + 2 < tokens.size(); at++) {
    for (std::size_t i = 0; i < axes.size(); i++) {
      if (tokens[at + 1].text != "." || tokens[at + 2].text != axes[i].member) continue;
      const std::string_view name = tokens[at].text;
      const std::string text = name == axes[i].index    ? spellings[i].index
                               : name == axes[i].extent ? spellings[i].extent
                                                        : "";
      if (!text.empty()) edit += Edit::replace({tokens[at].range.begin, tokens[at + 2].range.end}, text);
    }
  }
  return edit;
}

std::string shifted(const Axis& axis, const std::string& offset) {
  return fmt::format("({}.{} + {})", axis.index, axis.member, offset);
}

std::span<std::byte> offset_of(Launch& launch, std::size_t axis) {
  return std::span(launch.buffers.back().bytes).subspan(4 * axis, 4);
}

// Keeps a half of each axis for as long as one has the fault.
void halve(Shrinker& shrinker, std::size_t axis_count) {
  for (std::size_t i = 0; i < axis_count; i++) {
    const auto lower_half = [i](Launch& launch) { axes[i].of(launch) /= 2; };
    const auto upper_half = [i](Launch& launch) {
      const std::uint32_t half = axes[i].of(launch) / 2;
      axes[i].of(launch) -= half;
      store_bits(offset_of(launch, i), load_bits(offset_of(launch, i)) + half);
    };
    while (axes[i].of(shrinker.launch()) > 1 && shrinker.first_of({lower_half, upper_half})) {
    }
  }
}

// The launch of the faulty threads, whose last buffer holds the offsets. One build reads them from a variable.
TypedLaunch find_window(const TestOfKernel& test_of, unsigned jobs, std::size_t axis_count, const Slice& slice,
                        TypedLaunch launch) {
  Spellings spellings;
  for (std::size_t i = 0; i < axis_count; i++) {
    const std::uint32_t count = axes[i].of(launch.launch);
    if (count > 1) spellings[i] = {shifted(axes[i], fmt::format("{}[{}]", offsets, i)), fmt::format("{}u", count)};
  }
  const Edit edit = Edit::insert(0, fmt::format("__constant__ unsigned {}[{}];\n", offsets, axes.size())) +
                    respell(slice.source, spellings);
  launch.launch.buffers.push_back({.bytes = Bytes(4 * axes.size()), .variable = offsets});
  launch.elements.emplace_back();
  Shrinker shrinker(test_of(edited(slice, edit)), launch, jobs);
  halve(shrinker, axis_count);
  return launch;
}

std::uint64_t threads(const Launch& launch) { return launch.grid.count() * launch.block.count(); }

}  // namespace

void narrow_to_blocks(Dim3 first, Dim3 second, Slice& slice, Launch& launch) {
  Spellings spellings;
  for (std::size_t i = 0; i < grid_axes; i++) {
    const auto [low, high] = std::minmax(first.*axes[i].count, second.*axes[i].count);
    std::uint32_t& count = axes[i].of(launch);
    if (high - low + 1 >= count) continue;
    spellings[i] = {low == 0 ? "" : shifted(axes[i], fmt::format("{}u", low)), fmt::format("{}u", count)};
    count = high - low + 1;
  }
  slice = edited(slice, respell(slice.source, spellings));
}

bool narrow_to_faulty_threads(const TestOfKernel& test_of, unsigned jobs, bool whole_blocks, Slice& slice,
                              TypedLaunch& launch) {
  if ((whole_blocks ? launch.launch.grid.count() : threads(launch.launch)) == 1) return false;
  TypedLaunch window = find_window(test_of, jobs, whole_blocks ? grid_axes : axes.size(), slice, launch);
  // An offset makes the kernel longer, which is worth it for a single block or a single thread.
  const bool gains = threads(window.launch) == 1 ||
                     (window.launch.grid.count() == 1 && launch.launch.grid.count() > 1) ||
                     threads(window.launch) * 4 <= threads(launch.launch);
  if (!gains) return false;

  // A constant index is shorter, but lets the compiler fold what it could not before.
  std::array<Spellings, 2> choices;
  for (std::size_t i = 0; i < axes.size(); i++) {
    const std::uint32_t count = axes[i].of(window.launch);
    if (count == axes[i].of(launch.launch)) continue;
    const std::uint64_t offset = load_bits(offset_of(window.launch, i));
    const std::string constant = fmt::format("{}u", offset);
    choices[1][i] = {offset == 0 ? "" : shifted(axes[i], constant), fmt::format("{}u", axes[i].of(launch.launch))};
    choices[0][i] = {count == 1 ? constant : choices[1][i].index, choices[1][i].extent};
  }
  window.launch.buffers.pop_back();
  window.elements.pop_back();
  for (const Spellings& spellings : choices) {
    Slice pinned = edited(slice, respell(slice.source, spellings));
    if (!test_of(pinned)(window)) continue;
    slice = std::move(pinned);
    launch = std::move(window);
    return true;
  }
  return false;
}

}  // namespace cushrink::launch
