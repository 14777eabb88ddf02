#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "emulator/finding.h"
#include "oracle/run/examination.h"

namespace cushrink {

struct Buffer {
  std::uint64_t address = 0;  // What pointers to it hold, in the parameters and in other buffers.
  std::vector<std::byte> bytes;
  std::string variable;    // The mangled name, if it is a __device__, __constant__ or __managed__ variable.
  bool unwritten = false;  // Fresh from cudaMalloc: only the size of `bytes` counts.
};

// One kernel launch with all that it can read.
struct Launch {
  std::string kernel;  // Mangled.
  emulator::Dim3 grid;
  emulator::Dim3 block;
  std::size_t dynamic_shared_bytes = 0;
  std::size_t stack_limit = 1024;
  std::vector<std::vector<std::byte>> parameters;
  std::vector<Buffer> buffers;  // Those that the parameters and the variables lead to, and the variables.
  emulator::Dim3 cluster;
  bool cooperative = false;
  std::vector<std::uint64_t> only_blocks;  // For the emulator, by linear index. Empty means all.
  // If only parts of some allocations were recorded, the size of the largest. The kernel may then overrun its buffers.
  std::size_t cut_from = 0;
};

// Every run of a launch copies its buffers. With `windows`, a huge one is cut to some megabytes after each pointer.
enum class Memory { whole, windows };

// Runs the recorded build as far as this launch, counted from 0. The emulator is quicker to start than a GPU, where it
// is known to get that far.
std::optional<Launch> record_launch(const Examination& examination, std::uint64_t number, Memory memory = Memory::whole,
                                    bool emulated = false);

// Runs that build once, and hands over launches as it makes them, with windows for their memory: each kernel's first,
// any with a larger block, and ever fewer of the rest.
Run survey_launches(const Examination& examination, const std::function<void(std::uint64_t number, Launch)>& take,
                    const std::function<bool()>& is_needless);

}  // namespace cushrink
