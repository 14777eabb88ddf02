#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "emulator/architecture.h"
#include "emulator/device.h"
#include "emulator/resources.h"
#include "emulator/runtime/order.h"
#include "emulator/runtime/skim.h"
#include "emulator/runtime/stream_races.h"

namespace cushrink::runtime {

inline constexpr int multiprocessor_count = 4;  // Few, so that a grid that is sized by them stays cheap.
inline constexpr std::size_t device_memory_bytes = std::size_t{16} << 30;
inline constexpr int default_shared_bytes = 48 << 10;

struct LoadedKernel {
  const emulator::Module* module = nullptr;
  const emulator::Kernel* kernel = nullptr;
  bool from_first_file = true;
  bool signals_host = false;  // Its module has the volatile stores or the fences with which a kernel could.
  int registers = 0;
  std::size_t shared_limit = default_shared_bytes;
  std::optional<emulator::Dim3> cluster;
  bool allows_large_cluster = false;
};

// An allocation that the program made, or a managed variable.
struct Memory {
  cudaMemoryType type = cudaMemoryTypeDevice;
  bool registered = false;  // The program's own memory.
  bool of_graph = false;    // Each launch of its graph gets the same address, so it is never really freed.
  cudaMemPool_t pool = nullptr;
};

// The one emulated device of the process.
class Runtime {
 public:
  Runtime();

  // Null if the program registered no such kernel.
  LoadedKernel* kernel(const void* host_function);
  // Their size is 0 if there is no such variable.
  emulator::Allocation variable(const std::string& name) const;
  emulator::Allocation symbol(const void* host_variable) const;

  cudaError_t allocate(void** pointer, std::size_t size, Memory kind);
  // Whether the address lies in managed or pinned memory.
  bool is_shared_with_host(emulator::Address address) const;

  // As Order::submit. Work is skipped after a fault.
  void submit(Strand strand, Clock& clock, std::function<void(Runtime&)> work);
  // For running work to say what it did.
  void note(Effect effect);
  // What a call that waits for the device does: shows what kernels printed, and reports a fault.
  cudaError_t wait_for(Clock clock);
  cudaError_t synchronize() { return wait_for(order.outstanding()); }
  void show_printed();
  // The host's stack, if a finding could need it.
  HostStack caller() const { return checks ? HostStack::here() : HostStack(); }
  std::uint64_t latest_launch() const { return launches == 0 ? 0 : launches - 1; }

  const bool checks;
  emulator::Device device;
  emulator::Resources resources;
  emulator::Architecture architecture;
  Order order;
  StreamRaces races;
  Skim skim;
  std::map<cudaLimit, std::size_t> limits;
  std::map<emulator::Address, Memory> memory;    // Of each live allocation.
  std::map<std::uint64_t, unsigned> conditions;  // Of graphs, by handle.
  std::uint64_t launches = 0;                    // Counted as the recorder does.
  cudaError_t fault = cudaSuccess;               // Sticky.
  std::string printed;

 private:
  struct LoadedModule {
    std::shared_ptr<const emulator::Module> module;
    bool signals_host = false;
  };

  std::vector<LoadedModule> modules_;
  std::map<const void*, LoadedKernel> kernels_;
};

// The device's name for each kernel stub and shadow variable of the host.
std::map<const void*, std::string>& device_names();

std::recursive_mutex& api_mutex();
// Starts on first use and is never destroyed, because the program's own destructors still call CUDA.
Runtime& instance();
cudaError_t& last_error();

// While one exists, this thread has the runtime to itself, and may touch all memory.
class ApiCall {
 public:
  ApiCall();
  ApiCall(const ApiCall&) = delete;
  ApiCall& operator=(const ApiCall&) = delete;
  ~ApiCall();

 private:
  std::lock_guard<std::recursive_mutex> lock_{api_mutex()};
  static inline int depth_ = 0;
};

// Runs the body of an API function, and keeps its error for cudaGetLastError.
template <typename Body>
cudaError_t call(Body body) {
  const ApiCall under_way;
  const cudaError_t error = body(instance());
  if (error != cudaSuccess) last_error() = error;
  return error;
}

cudaError_t fail(cudaError_t error);

// Stores the answer of a query.
template <typename T, typename Value>
cudaError_t answer(T* place, Value value) {
  if (!place) return fail(cudaErrorInvalidValue);
  *place = static_cast<T>(value);
  return cudaSuccess;
}

inline emulator::Address address_of(const void* pointer) { return reinterpret_cast<emulator::Address>(pointer); }
// NOLINTNEXTLINE(performance-no-int-to-ptr): a device pointer is an address of the emulator.
inline void* pointer_to(emulator::Address address) { return reinterpret_cast<void*>(address); }

// Ends the program because it needs something that only a GPU has. `what` completes "it ...".
[[noreturn]] void needs_gpu(const std::string& what);

}  // namespace cushrink::runtime
