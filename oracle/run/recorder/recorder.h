#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

// A library that is preloaded into the user's program, in front of the real CUDA runtime or the emulated one.
// It passes every call on, and traces what the oracle compares. It waits for work only to step or to serialise.
namespace cushrink::recorder {

using Address = std::uint64_t;
using Call = std::function<cudaError_t()>;

// An allocation or a variable.
struct Block {
  enum class Kind { device, shared_with_host, registered, variable };

  std::size_t size = 0;
  std::string name;  // The same in both builds: an allocation's number, or a variable's symbol.
  Kind kind = Kind::device;
  bool written = false;  // As far as we can tell: libraries write unseen.
};

struct Variable {
  void** module = nullptr;
  void* symbol = nullptr;  // If it is managed, the place where the runtime puts its address.
  std::string name;
  std::size_t size = 0;
  bool managed = false;
};

struct Kernel {
  std::string name;
  long number = -1;  // In the trace, once it has been launched.
  std::uint64_t widest_block = 0;
  std::uint64_t launches = 0;
  std::uint64_t next_surveyed = 1;  // Counted in its own launches.
};

struct LaunchCall {
  const void* function;
  dim3 grid;
  dim3 block;
  void** arguments;
  std::size_t shared_bytes;
  cudaStream_t stream;
  dim3 cluster;
  bool cooperative = false;
};

// The target of a copy: layers of rows of bytes.
struct Box {
  void* start = nullptr;
  std::size_t width = 0;
  std::size_t rows = 1;
  std::size_t pitch = 0;
  std::size_t layers = 1;
  std::size_t layer_pitch = 0;
};

struct State {
  std::recursive_mutex mutex;
  std::map<const void*, Kernel> kernels;  // By stub, and by handle.
  std::vector<Variable> variables;
  std::map<Address, Block> blocks;
  std::size_t allocated_bytes = 0;
  std::uint64_t launches = 0;
  std::string pending_kernel;  // Empty if several kernels were launched since the last wait.
  std::uint64_t pending_launches = 0;
  int captures = 0;  // Under way. A wait for the device would spoil them.
  bool device_in_use = false;
  bool faulted = false;
};

// Never destroyed, because the program's own destructors still call CUDA.
State& state();

// NOLINTNEXTLINE(performance-no-int-to-ptr): addresses are also found as numbers, in memory.
inline void* pointer_to(Address address) { return reinterpret_cast<void*>(address); }

// Whether this run takes digests or snapshots.
bool is_stepping();

// Whether the work that this stream gets goes into a graph, and so does not run now.
bool is_capturing(cudaStream_t stream);

// Gives a launch its number. One that goes into a graph gets it then, however often the graph runs.
Kernel& count_launch(const void* function);

// Each of these makes the call, records what it did, and returns its status.
cudaError_t launch(const LaunchCall& launch, const Call& call);
cudaError_t launch_graph(const Call& call);
cudaError_t allocate(void** pointer, std::size_t size, Block::Kind kind, const Call& call);
cudaError_t release(void* pointer, const Call& call);
cudaError_t reset(const Call& call);
cudaError_t await(const Call& call);
cudaError_t submit(const Call& call);  // Any other work for the device.
cudaError_t store(void* to, const Call& call);
cudaError_t copy(const Box& to, cudaMemcpyKind kind, cudaStream_t stream, const Call& call);

// Traces the status if it is a fault or means that the GPU is gone.
cudaError_t observe(cudaError_t status);
// Waits for the device, and traces the results that the host can read without a copy.
void finish();

// The block that holds the address or ends at it, or the end of `blocks`.
std::map<Address, Block>::iterator block_at(Address address);

// Makes the launch, with the snapshot before it or the digest after it that was asked for. A survey takes the launches
// that are `novel`.
cudaError_t step(const LaunchCall& launch, const Kernel& kernel, std::uint64_t number, bool novel, const Call& call);

}  // namespace cushrink::recorder
