#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "emulator/finding.h"
#include "emulator/module.h"

namespace cushrink::emulator {

using Address = std::uint64_t;

// The values are CUDA's error codes, but for the two that stand for a hang.
enum class Status {
  success = 0,
  illegal_address = 700,
  assertion = 710,
  stack_error = 714,
  misaligned_address = 716,
  launch_failure = 719,
  out_of_budget = -1,
  deadlock = -2,
};

// Stands in for an `.extern .func`, once for each calling thread. It gets the scalar arguments, zero-extended, and may
// use the device's memory functions: generic addresses of the caller's local memory can be read.
using HostFunction = std::function<std::uint64_t(std::span<const std::uint64_t> arguments)>;

struct LaunchRequest {
  std::string kernel;
  Dim3 grid;
  Dim3 block;
  std::size_t dynamic_shared_bytes = 0;
  std::vector<std::byte> parameters;               // Laid out as Kernel::parameters says.
  std::uint64_t budget = UINT64_MAX;               // In warp instructions.
  std::size_t stack_limit = 1024;                  // cudaLimitStackSize.
  std::size_t heap_limit = 8 << 20;                // cudaLimitMallocHeapSize.
  std::map<std::string, std::size_t> frame_bytes;  // By function, from ptxas. The PTX's own local size if absent.
  std::map<std::string, HostFunction> host_functions;
  bool stop_at_first_finding = false;
  Dim3 cluster;  // In blocks. It must divide the grid.
  // Another legal order: blocks, warps and lanes run last to first, and asynchronous operations complete as early as
  // they may rather than as late.
  bool reversed = false;
  // A third: each warp goes on as far as it can, and within it lane 1 goes before lane 0, and that before the rest.
  bool apart = false;
  // Runs only these blocks of the grid, by linear index, with the rest of their clusters. Empty means all.
  std::vector<std::uint64_t> only_blocks;
  // Gives no findings even on a device that checks. What the launch writes counts as initialised.
  bool unchecked = false;
  bool wants_footprint = false;
};

// The global memory that a launch touched.
struct Footprint {
  enum class Use : std::uint8_t { read, written, atomic };
  struct Range {
    Address address = 0;
    std::size_t size = 0;
    Use use = Use::read;
    std::size_t site = 0;  // In `sites`: the first instruction that used these bytes in this way.
  };

  std::vector<Range> ranges;  // Exact to the byte, sorted by use and then by address. Those of one use do not overlap.
  std::vector<Site> sites;
};

struct LaunchResult {
  Status status = Status::success;
  std::string printed;  // By printf and assert.
  std::vector<Finding> findings;
  std::uint64_t warp_instructions = 0;
  std::uint64_t thread_instructions = 0;
  Footprint footprint;  // If the request wants it.
  // It ran an instruction whose last bits can differ from a GPU's, so its results are no witness of the exact values.
  bool inexact = false;
};

struct Allocation {
  Address address = 0;
  std::size_t size = 0;
};

// An emulated GPU: its memory and the modules loaded into it. For one thread at a time. Cheap to create.
class Device {
 public:
  enum class Memory {
    device,            // Uninitialised until written.
    shared_with_host,  // Managed or pinned: the address is a valid host pointer, zeroed, and counts as initialised.
  };

  // With `check` off there are faults but no findings. `capacity` bounds all allocations and variables together.
  explicit Device(bool check, std::size_t capacity = std::size_t{8} << 30);
  ~Device();

  // Aligned to 256 bytes, with unmapped space between allocations. 0 if there is no room. Costs only touched pages.
  Address allocate(std::size_t size, Memory kind = Memory::device);
  // Makes memory that the host owns visible to kernels, at the same address, until it is freed.
  void map_host(void* pointer, std::size_t size);
  bool free(Address address);
  // The live allocation or variable that holds the address. Its size is 0 if there is none.
  Allocation find(Address address) const;

  // False if the range does not lie inside one allocation.
  bool read(Address from, std::span<std::byte> to) const;
  bool write(Address to, std::span<const std::byte> from);
  bool fill(Address to, std::byte value, std::size_t size);
  bool copy(Address to, Address from, std::size_t size);  // What was uninitialised stays so.

  // With `check` on: one flag for each byte of the allocation, set if a kernel read the value that the host put there.
  std::vector<bool> inputs_read(Address allocation) const;

  // Creates the module's variables, whose addresses are valid host pointers if they are managed.
  void load(std::shared_ptr<const Module> module);
  Allocation variable(const Module& module, const std::string& name) const;

  // Runs a kernel of a loaded module to its end. Throws Unsupported.
  LaunchResult launch(const Module& module, const LaunchRequest& request);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cushrink::emulator
