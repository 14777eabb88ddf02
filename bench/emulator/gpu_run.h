#pragma once

#include "forms.h"

namespace cushrink::testing {

// Throws with CUDA's error.
Words run_on_gpu(const Experiment& experiment);

}  // namespace cushrink::testing
