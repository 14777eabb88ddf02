#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "passes/pass.h"

namespace cushrink {

// Every pass but these. Throws UsageError for a name that no pass has.
std::vector<const Pass*> passes_without(const std::vector<std::string>& removed);

// By the file's suffix.
Language language_of(const std::filesystem::path& file);

}  // namespace cushrink
