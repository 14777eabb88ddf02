#pragma once

#include <string_view>
#include <vector>

#include "source/edit.h"

namespace cushrink {

// From each `// cushrink: keep` comment to the end of the next `// cushrink: end`, or of the text.
std::vector<Range> kept_regions(std::string_view text);

}  // namespace cushrink
