#pragma once

#include <vector>

#include "source/source.h"

namespace cushrink {

// Lets source files share one scope. Where two define one name, the file that keeps it to itself gets another name,
// and of two equal types the later goes. A macro ends with its file if a later one uses the word.
void resolve_clashes(std::vector<Source>& files);

// A piece of a joined program, with the names that it has in the user's `file`.
std::string with_own_names(std::string_view text, std::string_view file);

}  // namespace cushrink
