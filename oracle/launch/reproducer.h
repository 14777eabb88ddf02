#pragma once

#include <optional>
#include <vector>

#include "oracle/launch/harness.h"
#include "oracle/launch/outcomes.h"
#include "oracle/launch/staged.h"
#include "source/source.h"

namespace cushrink::launch {

// What a run of a candidate tells about the host code that it needs.
struct HostEpilogue {
  std::optional<Difference> difference;
  std::vector<bool> zero_was_read;  // By buffer.
  std::size_t dynamic_shared_bytes = 0;
  Surroundings surroundings;  // With only the files, and the parts of them, that it loads.
};

// The candidate as a whole program: it clears what it reads as zero, checks for errors and prints the difference.
Source write_reproducer(const Source& candidate, const Harness& harness, const HostEpilogue& epilogue);

// The file that the reproducer reads its data from, if it has one.
DataFiles data_files(const Harness& harness, const HostEpilogue& epilogue);

}  // namespace cushrink::launch
