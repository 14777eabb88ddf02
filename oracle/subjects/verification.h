#pragma once

#include "oracle/run/comparison.h"
#include "oracle/subjects/cuda_subject.h"

namespace cushrink {

// Builds the reproducer and its twin with nvcc, and puts them before the same guards as the search's candidates.
Verification verify_program(const Reproducer& reproducer, Settings settings, const Baseline& baseline,
                            const Fault& fault);

}  // namespace cushrink
