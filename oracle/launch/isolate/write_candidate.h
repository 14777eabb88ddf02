#pragma once

#include <optional>

#include "oracle/launch/messages.h"
#include "source/slice.h"

namespace cushrink::launch {

// The slice followed by a `main` that makes this launch, in the form that harness.h describes. The launch statement
// takes the origin of the kernel's launch in `program`. Data that would take many statements goes into
// `files`. Nothing if there are too many pointers to write out.
std::optional<Source> write_candidate(const Slice& slice, const Launch& launch, const Source& program,
                                      DataFiles& files);

}  // namespace cushrink::launch
