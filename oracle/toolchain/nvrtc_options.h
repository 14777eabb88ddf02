#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cushrink::launch {

// NVRTC's spelling of those of nvcc's flags that bear on device code, the architecture aside. Nothing if it lacks one.
std::optional<std::vector<std::string>> nvrtc_options(const std::vector<std::string>& nvcc_flags);

}  // namespace cushrink::launch
