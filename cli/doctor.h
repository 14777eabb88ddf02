#pragma once

#include <filesystem>

#include "cli/exit_code.h"

namespace cushrink {

// Prints what is installed, and what to do about what is not. It is a success if a reduction can run.
ExitCode doctor(const std::filesystem::path& nvcc);

}  // namespace cushrink
