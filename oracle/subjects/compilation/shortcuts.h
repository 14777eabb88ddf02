#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "oracle/run/stages/failed_build.h"

namespace cushrink::compilation {

// A way to the failing stage. Gives the first failure on that way. Thread-safe.
using Route = std::function<std::optional<CompilerFailure>(const std::string& text)>;

// The steps of the user's build, up to the one that fails.
Route real_way(const Settings& settings, const Identity& identity);

// Cheaper ways, the cheapest first. Each reaches the failure for only some programs, and more as they shrink.
std::vector<Route> shortcuts(const Settings& settings, const Identity& identity);

}  // namespace cushrink::compilation
