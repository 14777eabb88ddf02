#pragma once

#include <string_view>

#include "oracle/toolchain/settings.h"
#include "support/parallel.h"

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

template <typename Work>
auto for_both(const Work& work) -> Both<decltype(work(Side::debug))> {
  const auto debug = start([&] { return work(Side::debug); });
  auto release = work(Side::release);
  return {debug.get(), std::move(release)};
}

}  // namespace cushrink
