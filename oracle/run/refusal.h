#pragma once

#include <string>

#include "oracle/run/trace.h"
#include "source/source.h"

namespace cushrink {

// Why the emulator refused a run of this source, with the user's own file and line: "it calls cublasCreate_v2, at
// solver.cu:21". Empty if it did not.
std::string why_refused(const Trace& trace, const Source& source);

}  // namespace cushrink
