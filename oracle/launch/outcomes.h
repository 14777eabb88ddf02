#pragma once

#include <optional>
#include <string>

#include "oracle/launch/messages.h"
#include "oracle/run/divergence.h"

namespace cushrink::launch {

// An element that the builds leave different.
struct Difference {
  std::string variable;    // If it is not in one of the launch's allocations.
  std::size_t buffer = 0;  // Otherwise.
  std::size_t offset = 0;
  std::size_t buffer_size = 0;
  Element element;
};

// Floating-point elements are equal within the tolerance, and every NaN equals every other. Nothing if a run is
// `unsupported`.
std::optional<Divergence> compare(const Outcome& debug, const Outcome& release, const TypedLaunch& launch,
                                  double tolerance);

// Of two runs that finished. With none, they may still differ in their printed text.
std::optional<Difference> first_difference(const Outcome& debug, const Outcome& release, const TypedLaunch& launch,
                                           double tolerance);

}  // namespace cushrink::launch
