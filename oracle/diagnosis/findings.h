#pragma once

#include "oracle/diagnosis/lab.h"

namespace cushrink::cause {

// The kind, why it makes builds differ, and the next step.
Cause advice_for(emulator::Finding::Kind kind);

Cause cause_of(Lab& lab, const Finding& finding);

}  // namespace cushrink::cause
