#pragma once

#include <string>

#include "source/source.h"

namespace cushrink::cause {

// The edit as a unified diff against the files that the source came from, for `patch -p1`. Empty if it touches a line
// that is not the user's.
std::string make_patch(const Source& source, const Edit& edit, const std::filesystem::path& project_folder);

// The edit with all that it inserts at one offset joined, in order. Source::apply makes equal insertions only once,
// which would lose the brackets of nested expressions.
Edit with_every_insertion(const Edit& edit);

}  // namespace cushrink::cause
