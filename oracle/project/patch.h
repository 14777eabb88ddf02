#pragma once

#include <filesystem>
#include <string>

#include "source/source.h"

namespace cushrink {

struct Patch {
  std::string text;              // A unified diff. Empty if the change cannot be made in the user's files.
  std::filesystem::path folder;  // Where `patch -p1` and `git apply` take it: the project's, or one above it.
};

// Carries a change of the joined program back to the files that its origins name, as they are on disk: with their own
// line ends and their own names for things. `after` must come from `before` by edits.
Patch patch_between(const Source& before, const Source& after, const std::filesystem::path& project_folder);

}  // namespace cushrink
