#pragma once

#include <string>
#include <vector>

#include "oracle/project/build.h"
#include "source/source.h"

namespace cushrink {

// Adds what the project's builds pass to the compiler. Definitions that both builds make, and that can wait until the
// text begins, stay in the release build's units to be written there. With `exact`, a build's own optimisation and
// debugging flags replace the default ones.
void take_flags(Both<Build>& builds, bool exact, Settings& settings);

// For #include lines that could not be resolved ahead.
void add_include_folders(const Build& build, Settings& settings);

// The toolkit's libraries whose headers the text includes, for an input that does not say how it links.
void add_implied_libraries(const std::string& text, Settings& settings);

// For a reproducer that links to nothing: no library, and no folder or definition that its text does not use.
Settings without_needless_flags(Settings settings, const Source& reproducer);

// The reproducer of a launch also carries its data, and has none of the program's host code.
Settings for_one_launch(Settings settings, const Source& reproducer);

}  // namespace cushrink
