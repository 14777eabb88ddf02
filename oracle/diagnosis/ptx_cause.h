#pragma once

#include "oracle/diagnosis/cause.h"
#include "oracle/subjects/ptx/ptx_subject.h"

namespace cushrink {

// The cause, and for a miscompile its instruction and the line that this came from.
Cause diagnose(const ptx::PtxLaunch& examined);

}  // namespace cushrink
