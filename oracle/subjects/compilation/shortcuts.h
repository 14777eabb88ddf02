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

// Makes a way that serves for programs no larger than the model, if it serves for that.
using Shortcut = std::function<Route(const std::string& model)>;

// How nvcc tells the preprocessor to read it before the source.
inline constexpr std::string_view runtime_header = "-include \"cuda_runtime.h\"";

// Cheaper ways, the cheapest first. Each reaches the failure for only some programs, and more as they shrink.
std::vector<Shortcut> shortcuts(const Settings& settings, const Identity& identity);

}  // namespace cushrink::compilation
