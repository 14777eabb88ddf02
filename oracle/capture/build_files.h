#pragma once

#include <set>
#include <string>
#include <vector>

#include "oracle/capture/provenance.h"

// How nvcc built a binary before it was watched, from the compile_commands.json or build.ninja that its build left.
namespace cushrink::capture {

struct BuiltUnit {
  NvccUnit unit;
  std::set<std::string> names;  // In its object file.
};

// Looks in the binary's folder and those above it, in the working folder, and in their `build` folders.
std::vector<fs::path> build_files_near(const fs::path& binary, const fs::path& working_folder);

// Those whose object files are still there. A file that cannot be read has none.
std::vector<BuiltUnit> units_in_build_file(const fs::path& file);

}  // namespace cushrink::capture
