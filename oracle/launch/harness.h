#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/edit.h"

namespace cushrink::launch {

// A candidate of the fast path is device code followed by a `main` that fills memory and ends in one launch:
//
//   int main() { T *p; cudaMallocManaged(&p, n * sizeof *p); p[0] = 1; kernel<<<grid, block>>>(p); }
//
// Passes edit that `main` like any other code. No host compiler sees it: it is compiled as a kernel beside the debug
// build, and the emulator runs it to learn the launch.
struct Harness {
  // A call of cudaMallocManaged, cudaMalloc or cudaMemcpyToSymbol. Each makes one of the launch's buffers.
  struct Store {
    std::string name;
    bool is_variable = false;
    bool is_managed = false;
    Range size;
    std::uint32_t end = 0;  // Of the statement.
    std::string file;       // That fills it, by the statement `memcpy(p, "p.dat", 0);`.
    Range load;             // That statement.
  };

  std::string kernel;
  std::vector<Store> stores;
  std::uint32_t main_begin = 0;
  Range launch;        // The statement.
  std::string staged;  // The text with `main` as the kernel stage_kernel. The device code keeps its lines.
};

// Nothing if the text does not end in such a `main`.
std::optional<Harness> read_harness(std::string_view text);

}  // namespace cushrink::launch
