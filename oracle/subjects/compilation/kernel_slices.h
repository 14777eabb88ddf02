#pragma once

#include <functional>

#include "oracle/run/examination.h"

namespace cushrink::compilation {

// Offers each kernel of the program with only the code that it reaches, until `take` says true. Each comes first
// without the #include lines, then with them.
void offer_kernel_slices(const Examination& examination, const std::function<bool(const Source&)>& take);

}  // namespace cushrink::compilation
