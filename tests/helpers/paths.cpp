#include "helpers/paths.h"

namespace cushrink::testing {

std::filesystem::path project_file(const std::filesystem::path& relative) { return SOURCE_ROOT / relative; }

}  // namespace cushrink::testing
