#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/dialect.h"

namespace cushrink {

struct Toolkit {
  std::filesystem::path nvcc;
  std::filesystem::path root;
  std::filesystem::path include_folder;
  std::filesystem::path library_folder;
  std::vector<std::string> standard_folders;  // Of its host compiler.
  std::string version;                        // "13.0.88".

  // Beside nvcc or on PATH: "ptxas", "cuobjdump", "compute-sanitizer".
  std::optional<std::filesystem::path> tool(std::string_view name) const;
  // For Clang to read CUDA with this toolkit's headers.
  Dialect dialect() const;
};

// The toolkit of this nvcc, or with an empty path of the one that is installed. Looked up once. Throws
// EnvironmentError.
const Toolkit& toolkit(const std::filesystem::path& nvcc);

struct Gpu {
  std::string name;
  std::string architecture;
  std::string driver;
};

// The visible GPUs, in CUDA's order. Looked up once.
const std::vector<Gpu>& gpus();

}  // namespace cushrink
