#pragma once

#include "oracle/subjects/compilation/shortcuts.h"

namespace cushrink::compilation {

// Names that the language looks up though the program does not spell them, as `begin` for a loop over a range. They
// bring in much of the library.
enum class ImpliedNames { of_cuda, of_cxx_too };

// cudafe++ spends most of its time on declarations that the program never uses. This way gives it only those that the
// model leads to by name, and reads the headers once for each list of includes. `plan` ends in cudafe++.
Route past_unused_declarations(Plan plan, Seconds time_limit, const std::string& model, ImpliedNames implied);

}  // namespace cushrink::compilation
