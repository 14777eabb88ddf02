#pragma once

#include <future>
#include <string_view>

#include "oracle/toolchain/settings.h"

namespace cushrink {

// A value for each build.
template <typename T>
struct Both {
  T debug{};
  T release{};

  T& operator[](Side side) { return side == Side::debug ? debug : release; }
  const T& operator[](Side side) const { return side == Side::debug ? debug : release; }
};

inline constexpr Side both_sides[] = {Side::debug, Side::release};

inline Side other(Side side) { return side == Side::debug ? Side::release : Side::debug; }
inline std::string_view side_name(Side side) { return side == Side::debug ? "debug" : "release"; }

// Runs the work beside the caller's, or with a single job when its result is asked for.
template <typename Work>
auto start(const Settings& settings, Work work) {
  return std::async(settings.jobs > 1 ? std::launch::async : std::launch::deferred, std::move(work));
}

template <typename Work>
auto for_both(const Settings& settings, const Work& work) -> Both<decltype(work(Side::debug))> {
  auto debug = start(settings, [&] { return work(Side::debug); });
  auto release = work(Side::release);
  return {debug.get(), std::move(release)};
}

}  // namespace cushrink
