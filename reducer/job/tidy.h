#pragma once

#include <map>

#include "source/source.h"

namespace cushrink {

// The source laid out by libFormat, with its origins, and with its kept regions as they are. After a stop, or if it is
// too large to lay out quickly, only its blank lines go.
Source tidy(const Source& source, bool is_cxx);

// For each name such as `sum_105` that a pass has made up, the shortest like it that the text does not use yet.
using Renaming = std::map<std::string, std::string, std::less<>>;
Renaming plainer_names(const Source& source, const Source& original);
Source renamed(const Source& source, const Renaming& renaming);

}  // namespace cushrink
