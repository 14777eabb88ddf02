#pragma once

#include <random>
#include <string>

namespace cushrink::testing {

// Device code with no undefined or unspecified behaviour, in as many forms as the passes know. Its kernel is
// `extern "C" __global__ void k(const unsigned *in, unsigned *out)`, for one thread and eight words in each buffer.
std::string random_program(std::mt19937& random);

}  // namespace cushrink::testing
