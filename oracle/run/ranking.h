#pragma once

#include "oracle/run/examination.h"

namespace cushrink {

// A race between warps in which one side reads. Hardly a program that works has one.
bool is_grave(const Finding& finding);

// Puts the finding that best explains the divergence first. `differing` are the launches after which the builds differ.
void rank_findings(Examination& examination, const std::vector<std::uint64_t>& differing);

}  // namespace cushrink
