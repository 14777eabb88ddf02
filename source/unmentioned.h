#pragma once

#include "source/outline.h"

namespace cushrink {

// The declarations whose names no kernel and no main leads to. It follows names, not their meaning, so it needs no
// parse and keeps every overload of a name that is used.
std::vector<Range> unmentioned_declarations(const Outline& outline);

// The same for a library: those whose names this other code does not lead to. Operators stay if their types do.
std::vector<Range> unmentioned_declarations(const Outline& library, const std::vector<Token>& code);

// Those of a file that holds its libraries: whose names no function leads to that the compiler would emit for certain.
// They can mostly go all at once.
std::vector<Range> unmentioned_library(const Outline& outline);

}  // namespace cushrink
