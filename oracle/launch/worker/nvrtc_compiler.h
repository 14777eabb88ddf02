#pragma once

#include <string>

#include "oracle/launch/messages.h"
#include "oracle/launch/worker/library.h"

namespace cushrink::launch {

// Gives PTX, and a cubin if the options name a real architecture.
Code compile_with_nvrtc(const Library& nvrtc, const CompileRequest& request);

}  // namespace cushrink::launch
