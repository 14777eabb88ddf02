#pragma once

#include "oracle/examination.h"
#include "oracle/program/checker.h"

namespace cushrink {

// Gives the examination these findings, with the one that best explains its divergence first.
void rank_findings(Examination& examination, Check check);

}  // namespace cushrink
