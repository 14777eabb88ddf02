#pragma once

#include "source/syntax.h"

namespace cushrink {

// Takes a parameter out of each declaration of the function, and its argument out of each call. A variable that was
// only prepared to be that argument goes too.
Edit remove_parameter(const Node& function, const Nodes& calls, std::size_t index);

}  // namespace cushrink
