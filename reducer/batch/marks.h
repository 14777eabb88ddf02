#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "report/report.h"

namespace cushrink {

// What a bug is known by. Each mark is the cause, the stage and a miscompile's cure, with one of these:
// - the shape of the reduced code;
// - the shape of the faulty statements in the original, which no luck in the search can change;
// - for the compiler's faults, its assertion, or else the unusual instructions of the reduced code and the shape of
//   the function that it came from.
std::vector<std::string> marks_of(const Report& report);

// Programs that share a mark, directly or through others, have one bug. Each group lists positions in `marks` in
// rising order, and the groups are in the order of their first.
std::vector<std::vector<std::size_t>> group_by_marks(const std::vector<std::vector<std::string>>& marks);

}  // namespace cushrink
