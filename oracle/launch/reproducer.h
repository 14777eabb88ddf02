#pragma once

#include <optional>
#include <vector>

#include "oracle/launch/harness.h"
#include "oracle/launch/symptom.h"
#include "source/source.h"

namespace cushrink::launch {

// What a run of a candidate tells about the host code that it needs.
struct HostEpilogue {
  std::optional<Difference> difference;
  std::vector<bool> zero_was_read;  // By buffer.
  std::size_t dynamic_shared_bytes = 0;
  std::size_t stack_limit = 0;
};

// The candidate as a whole program: it clears what it reads as zero, checks for errors and prints the difference.
Source write_reproducer(const Source& candidate, const Harness& harness, const HostEpilogue& finish);

}  // namespace cushrink::launch
