#pragma once

#include <string>

#include "passes/pass.h"
#include "source/syntax.h"

namespace cushrink {

// Null if the node was not watched.
const Observed* observed(const Material& material, const Node& node);

// The value that the expression had every time, if a literal can take its place. Otherwise empty.
std::string only_value(const Material& material, const Node& node);

// A literal could stand here, and would be simpler than what does.
bool is_replaceable(const Node& node);

}  // namespace cushrink
