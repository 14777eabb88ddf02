#pragma once

#include "emulator/instructions/fragments.h"

namespace cushrink::emulator {

// The arithmetic of a Hopper tensor core. It turns C into D. `mode` has the rounding of doubles and the saturation of
// integers. An undefined element spoils only the results that it is a part of.
void accumulate(const Product& product, const Mode& mode, const Matrix& a, const Matrix& b, Matrix& c);

}  // namespace cushrink::emulator
