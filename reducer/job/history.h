#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "reducer/search/search.h"

namespace cushrink {

// A heading and a diff for each step, the first of them against `before`.
std::string describe_steps(const Source& before, const std::vector<AcceptedStep>& steps, const std::string& name);

// Cuts the history file to `size` bytes, which drops steps that no checkpoint has, and appends the text. Returns the
// new size. Throws EnvironmentError.
std::uintmax_t extend_history(const std::filesystem::path& file, std::uintmax_t size, const std::string& text);

}  // namespace cushrink
