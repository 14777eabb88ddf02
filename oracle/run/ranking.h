#pragma once

#include "oracle/run/checker.h"
#include "oracle/run/examination.h"

namespace cushrink {

// Gives the examination these findings, with the one that best explains its divergence first.
void rank_findings(Examination& examination, Check check);

}  // namespace cushrink
