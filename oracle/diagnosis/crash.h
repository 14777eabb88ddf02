#pragma once

#include "oracle/diagnosis/lab.h"

namespace cushrink::cause {

// For a compiler that crashes, hangs, or refuses one build.
Cause crashed_compiler(Lab& lab);

}  // namespace cushrink::cause
