#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace cushrink {

// The .cu and .ptx files under the folder, and its subfolders that are CMake projects, in order of name. Hidden
// folders are passed over. Throws UsageError if there is none.
std::vector<std::filesystem::path> find_programs(const std::filesystem::path& folder);

// A source and the local headers that it includes, or all the files of a project. Throws EnvironmentError.
std::vector<std::filesystem::path> files_of(const std::filesystem::path& program);

// Changes when one of those files does. Throws EnvironmentError.
std::uint64_t content_hash(const std::filesystem::path& program, std::uint64_t seed);

}  // namespace cushrink
