#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/dialect.h"

namespace cushrink {

// For the environment. It halves the time that a GPU process takes to start, but its streams then wait for each other.
inline constexpr std::pair one_connection{"CUDA_DEVICE_MAX_CONNECTIONS", "1"};

struct Gpu {
  std::string name;
  std::string architecture;
  std::string driver;
  bool is_exclusive = false;  // It admits one process at a time.
};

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
  // The GPU's own, or the newest before it that nvcc knows, whose PTX the driver then compiles. Throws EnvironmentError
  // if the GPU is older than all of them.
  std::string architecture_for(const Gpu& gpu) const;
  // Throws EnvironmentError if it is older than 12.2.
  void require_supported() const;
};

// The toolkit of this nvcc, or with an empty path of the one that is installed. Looked up once. Throws
// EnvironmentError.
const Toolkit& toolkit(const std::filesystem::path& nvcc);

// The visible GPUs, in CUDA's order. Looked up once.
const std::vector<Gpu>& gpus();
// Those that this library of the driver shows.
std::vector<Gpu> gpus_of(const std::filesystem::path& library);

}  // namespace cushrink
