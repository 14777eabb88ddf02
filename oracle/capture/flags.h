#pragma once

#include <string>
#include <vector>

// Which of an application's flags go with a kernel that is cut out of it. None of them names a file or a program.
namespace cushrink::capture {

// Those of nvcc's that change optimised device code, one word each. Definitions go into the text instead.
std::vector<std::string> kernel_flags(const std::vector<std::string>& flags);

// Those of ptxas's that change the code, one word each.
std::vector<std::string> ptxas_code_flags(const std::vector<std::string>& words);

}  // namespace cushrink::capture
