#pragma once

#include <filesystem>

namespace cushrink::testing {

// A file of the checkout, such as "corpus/warp-minmax/minmax.cu".
std::filesystem::path project_file(const std::filesystem::path& relative);

}  // namespace cushrink::testing
