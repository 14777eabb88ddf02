#pragma once

#include <filesystem>
#include <vector>

#include "oracle/toolchain/settings.h"
#include "source/source.h"

namespace cushrink {

struct Input {
  Source source;      // One file that nvcc builds alone. Its origins name the user's files.
  Settings settings;  // With the includes, definitions and libraries of the project's build.
  std::vector<std::pair<std::string, Source>> originals;  // Each file that an origin names, whole.
};

// Reads source files, a CMake folder or a compile_commands.json, or watches --build-debug and --build-release.
// Never writes there. Throws UsageError.
Input load_input(const std::vector<std::filesystem::path>& paths, const Settings& given);

}  // namespace cushrink
