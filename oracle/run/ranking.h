#pragma once

#include "oracle/run/examination.h"

namespace cushrink {

// Puts the finding that best explains the divergence first. `differing` are the launches after which the builds differ.
void rank_findings(Examination& examination, const std::vector<std::uint64_t>& differing);

}  // namespace cushrink
