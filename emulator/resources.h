#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "emulator/finding.h"
#include "emulator/module.h"

namespace cushrink::emulator {

// What only ptxas knows about a module, by mangled name.
struct Resources {
  std::map<std::string, int> registers;
  std::map<std::string, std::size_t> frame_bytes;
};

// Reads the output of `ptxas -v`.
Resources parse_resources(std::string_view ptxas_log);

// The CUDA error code with which a device refuses this launch, or 0. `registers` may be 0 if it is not known.
int launch_error(const Kernel& kernel, int registers, Dim3 grid, Dim3 block, std::size_t dynamic_shared_bytes,
                 std::size_t shared_limit = 48 << 10);

}  // namespace cushrink::emulator
