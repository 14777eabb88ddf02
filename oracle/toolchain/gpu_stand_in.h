#pragma once

#include <string>
#include <vector>

// The seam in front of the GPU. With CUSHRINK_GPU_STAND_IN set to a program, cushrink believes that it has a GPU. That
// program plays ptxas: it gets a PTX file and the build's flags, and prints the PTX that the emulator then runs in the
// GPU's place.
namespace cushrink {

bool has_gpu_stand_in();

// Throws EnvironmentError if the program fails.
std::string assembled_by_stand_in(const std::string& ptx, const std::vector<std::string>& flags);

}  // namespace cushrink
