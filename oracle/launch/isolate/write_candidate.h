#pragma once

#include <optional>

#include "oracle/launch/messages.h"
#include "source/slice.h"

namespace cushrink::launch {

// The slice followed by a `main` that makes this launch, in the form that harness.h describes. The launch statement
// takes the origin of the kernel's launch in `program`. Nothing if the data is too much to write out.
std::optional<Source> write_candidate(const Slice& slice, const Launch& launch, const Source& program);

}  // namespace cushrink::launch
