#pragma once

#include <optional>
#include <string>

#include "oracle/launch/messages.h"
#include "oracle/run/examination.h"

namespace cushrink::launch {

// How the two builds of a launch differ.
struct Symptom {
  Divergence::Kind kind = Divergence::Kind::none;
  std::optional<Side> failing;
  int error = 0;

  bool operator==(const Symptom&) const = default;
};

// An element that the builds leave different.
struct Difference {
  std::string variable;    // If it is not in one of the launch's allocations.
  std::size_t buffer = 0;  // Otherwise.
  std::size_t offset = 0;
  std::size_t buffer_size = 0;
  Element element;
};

struct Comparison {
  Symptom symptom;
  std::optional<Difference> difference;  // The first. With none, an `output` symptom is in the printed text.
};

// Floating-point elements are equal within the tolerance, and every NaN equals every other. A run that is
// `unsupported` differs from nothing.
Comparison compare(const Outcome& debug, const Outcome& release, const TypedLaunch& launch, double tolerance);

}  // namespace cushrink::launch
