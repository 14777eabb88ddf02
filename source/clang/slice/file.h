#pragma once

#include <functional>

#include "source/clang/frontend.h"
#include "source/clang/slice/outline.h"

namespace cushrink {

// A parsed file, from which any number of slices can be cut.
struct File {
  clang::ASTContext& context;
  const std::string& text;
  Selection blank;
  std::vector<Part> parts;
};

// Calls `use` even if the file has errors: they may lie in host code that no slice keeps.
void read_file_for_slicing(const Reading& reading, const std::function<void(const File&)>& use);

}  // namespace cushrink
