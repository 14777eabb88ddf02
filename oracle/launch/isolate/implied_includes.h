#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace cushrink::launch {

// The `#include` lines of the small headers that declare the well-known names in a text. Many a kernel gets them
// through a header that NVRTC refuses, such as <cub/cub.cuh> or one that is only for the host.
std::string implied_includes(std::string_view text, const std::filesystem::path& toolkit_includes);

}  // namespace cushrink::launch
