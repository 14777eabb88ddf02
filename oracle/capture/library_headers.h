#pragma once

#include <vector>

#include "source/source.h"
#include "support/files.h"

// What a text takes from the headers in a library's include folders.
namespace cushrink::capture {

Source without_includes_from(const Source& source, const std::vector<fs::path>& folders);

// Whether an #if of the text asks about a macro that one of the headers defines. Without them, it would then compile
// to other code and give no error.
bool tests_macro_from(const Source& source, const std::vector<fs::path>& folders);

}  // namespace cushrink::capture
