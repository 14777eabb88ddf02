#pragma once

#include <vector>

#include "oracle/launch/messages.h"
#include "source/slice.h"

namespace cushrink::launch {

// Guesses at the same launch on the first bytes that each argument points to, smallest first. Every run of a launch
// copies all its buffers, so with hundreds of megabytes one right guess saves minutes. There are none for a small
// launch.
//
// A guess may overrun its buffers. It counts only if the checker has seen that it does not.
std::vector<TypedLaunch> front_parts(const Slice& slice, const TypedLaunch& whole);

}  // namespace cushrink::launch
