#pragma once

#include "oracle/launch/harness.h"
#include "source/source.h"

namespace cushrink::launch {

// Gives each buffer of `main` the name of the one kernel parameter that it is passed as. Once the passes have let two
// pointers share a buffer, it may still bear the name of the one that is gone.
Source name_buffers_as_parameters(const Source& candidate, const Harness& harness);

}  // namespace cushrink::launch
