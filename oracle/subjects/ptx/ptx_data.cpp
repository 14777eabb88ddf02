#include "oracle/subjects/ptx/ptx_data.h"

#include <algorithm>

#include "oracle/launch/bytes.h"
#include "oracle/launch/isolate/shrinker.h"

namespace cushrink::ptx {
namespace {

using emulator::Dim3;
using launch::Shrinker;

constexpr std::size_t word_bytes = 4;
constexpr std::size_t first_words = 6;
constexpr std::size_t large_bytes = 1 << 20;

void with_shrinker(const LaunchTest& keeps_fault, Launch& launch, unsigned jobs,
                   const std::function<void(Shrinker&)>& work) {
  launch::TypedLaunch typed = in_words(std::move(launch));
  Shrinker shrinker([&](const launch::TypedLaunch& changed) { return keeps_fault(changed.launch); }, typed, jobs);
  work(shrinker);
  launch = std::move(typed.launch);
}

void lower_each_axis(Shrinker& shrinker, Dim3 Launch::* shape) {
  for (std::uint32_t Dim3::* axis : {&Dim3::z, &Dim3::y, &Dim3::x}) {
    shrinker.lower(shrinker.launch().*shape.*axis, 1, [&](Launch& changed, std::uint64_t count) {
      changed.*shape.*axis = count;
      changed.only_blocks.clear();
    });
  }
}

void cut_buffers(Shrinker& shrinker, std::size_t above) {
  for (std::size_t i = 0; i < shrinker.launch().buffers.size(); i++) {
    const Buffer& buffer = shrinker.launch().buffers[i];
    if (!buffer.variable.empty() || buffer.bytes.size() <= above) continue;
    shrinker.lower(buffer.bytes.size() / word_bytes, 1,
                   [i](Launch& changed, std::uint64_t words) { changed.buffers[i].bytes.resize(words * word_bytes); });
  }
}

// Zero, the extremes of the buffer's halves and words, which is where compilers go wrong, and its first few words.
std::vector<std::uint32_t> likely_fills(std::span<const std::byte> bytes) {
  std::vector<std::uint32_t> words;
  std::vector<std::uint16_t> halves;
  for (std::size_t at = 0; at + word_bytes <= bytes.size(); at += word_bytes) {
    words.push_back(launch::load_bits(bytes.subspan(at, word_bytes)));
    halves.insert(halves.end(),
                  {static_cast<std::uint16_t>(words.back()), static_cast<std::uint16_t>(words.back() >> 16)});
  }
  if (words.empty()) return {};
  const auto [low_half, high_half] =
      std::ranges::minmax(halves, {}, [](std::uint16_t bits) { return std::int16_t(bits); });
  const auto [low, high] = std::ranges::minmax(words, {}, [](std::uint32_t bits) { return std::int32_t(bits); });
  if (low == high) return low == 0 ? std::vector<std::uint32_t>{} : std::vector<std::uint32_t>{0};
  std::vector<std::uint32_t> fills{0};
  words.insert(words.begin(), {low_half * 0x10001U, high_half * 0x10001U, low, high});
  for (const std::uint32_t word : words) {
    if (fills.size() < 5 + first_words && std::ranges::count(fills, word) == 0) fills.push_back(word);
  }
  return fills;
}

void fill_evenly(Shrinker& shrinker, std::size_t buffer) {
  std::vector<Shrinker::Change> changes;
  for (const std::uint32_t word : likely_fills(shrinker.launch().buffers[buffer].bytes)) {
    changes.emplace_back([buffer, word](Launch& changed) {
      const std::span<std::byte> bytes = changed.buffers[buffer].bytes;
      for (std::size_t at = 0; at + word_bytes <= bytes.size(); at += word_bytes)
        launch::store_bits(bytes.subspan(at, word_bytes), word);
    });
  }
  shrinker.first_of(changes);
}

}  // namespace

void shrink_grid(const LaunchTest& keeps_fault, Launch& launch, unsigned jobs) {
  with_shrinker(keeps_fault, launch, jobs, [](Shrinker& shrinker) { lower_each_axis(shrinker, &Launch::grid); });
}

void shrink_shape(const LaunchTest& keeps_fault, Launch& launch, unsigned jobs) {
  with_shrinker(keeps_fault, launch, jobs, [](Shrinker& shrinker) {
    lower_each_axis(shrinker, &Launch::grid);
    // Every trial copies the buffers.
    cut_buffers(shrinker, large_bytes);
    lower_each_axis(shrinker, &Launch::block);
    if (shrinker.launch().dynamic_shared_bytes > 0)
      shrinker.attempt([](Launch& changed) { changed.dynamic_shared_bytes = 0; });
    cut_buffers(shrinker, 0);
    for (std::size_t i = 0; i < shrinker.launch().buffers.size(); i++) fill_evenly(shrinker, i);
  });
}

void shrink_contents(const LaunchTest& keeps_fault, Launch& launch, unsigned jobs) {
  with_shrinker(keeps_fault, launch, jobs, [](Shrinker& shrinker) {
    for (std::size_t i = 0; i < shrinker.launch().buffers.size(); i++) {
      if (likely_fills(shrinker.launch().buffers[i].bytes).size() > 1) shrinker.simplify_contents(i);
    }
  });
}

}  // namespace cushrink::ptx
