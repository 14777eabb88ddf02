#pragma once

#include <filesystem>
#include <string_view>

namespace cushrink {

std::string_view version();

std::filesystem::path this_program();

// The folder lib/cushrink beside the running program's bin: workers, preloaded libraries and Clang's headers.
std::filesystem::path private_folder();

}  // namespace cushrink
