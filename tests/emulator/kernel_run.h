#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compile.h"
#include "emulator/device.h"

namespace cushrink::testing {

using Ints = std::vector<int>;
using Lines = std::vector<std::string>;

struct KernelRun : emulator::LaunchResult {
  Ints memory;
  // Each as "kind line" or "kind line/other line": the innermost lines in the test's own source.
  Lines found;
};

// Runs the kernel `k(int* p)` with the checker on. `p` points to `size` zeros.
KernelRun run_ptx(const std::string& ptx, emulator::LaunchRequest request, std::size_t size = 1);

// The same for CUDA source that defines KERNEL { ... }, in which T is threadIdx.x.
KernelRun run_source(const std::string& source, const emulator::LaunchRequest& request, std::size_t size = 1,
                     Build build = Build::debug);

// `found` with the details, such as "global-race 2/1 narrow-scope", and with "?" after a warning.
Lines explain(const KernelRun& run);

// A module whose kernel has this body, the address `p` and the registers r0 to r3, rd0 to rd3 and q0 to q3.
std::string ptx_kernel(const std::string& body, const std::string& declarations = "");

inline emulator::LaunchRequest threads(unsigned count, unsigned blocks = 1) {
  return {.grid = {blocks}, .block = {count}, .budget = 20'000'000};
}

}  // namespace cushrink::testing
