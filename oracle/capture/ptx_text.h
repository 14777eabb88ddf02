#pragma once

#include <map>
#include <string>
#include <string_view>

#include "oracle/capture/capture.h"

namespace cushrink::capture {

// The paths of the .file lines, by their numbers.
std::map<int, std::string> source_files_of(std::string_view ptx);

// The PTX with those of its source files that can be read. Paths within the project become relative to it.
KernelText ptx_text(std::string ptx, const std::string& kernel, const fs::path& project,
                    const std::string& name = "kernel.ptx");

bool defines_kernel(std::string_view ptx, const std::string& kernel);

// As in "sm_90a". Empty if the text names none.
std::string target_of(const std::string& ptx);

// As in "12.8.93". Empty if the program does not say.
std::string version_of_ptxas(const fs::path& ptxas);

}  // namespace cushrink::capture
