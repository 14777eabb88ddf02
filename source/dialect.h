#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cushrink {

enum class Language { cuda, cxx, c, ptx, text };

// What Clang needs to read a program as its real compiler does.
struct Dialect {
  Language language = Language::cuda;
  std::filesystem::path cuda_root;
  std::string architecture = "sm_90";
  std::vector<std::string> flags;  // Only -I, -isystem, -include, -D, -U and -std, with absolute paths.
  // Where nvcc's host compiler finds the standard libraries, in its order. With none, Clang looks in the usual places.
  std::vector<std::string> standard_folders;
};

}  // namespace cushrink
