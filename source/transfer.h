#pragma once

#include <optional>

#include "source/source.h"

namespace cushrink {

// The edit of one source as an edit of another that holds the same original lines. A place is known by its line's
// origin and the token beside it. Nothing if the other source lacks one of them.
std::optional<Edit> transfer(const Edit& edit, const Source& from, const Source& to);

}  // namespace cushrink
