#pragma once

#include <optional>

#include "passes/pass.h"
#include "source/syntax.h"

namespace cushrink {

// The changes to a constructor's text that put the arguments of one construction in the place of its parameters.
// Nothing if the two do not match, or if the text would then do something else.
std::optional<Edit> bind_arguments(const Node& constructor, const Nodes& arguments);

// The statements of its body with those changes, in braces if they declare something.
Snippet body_with(const Node& constructor, const Edit& changes);

}  // namespace cushrink
