#pragma once

#include <cuda_runtime_api.h>

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "emulator/device.h"
#include "emulator/resources.h"

// Code that is compiled with `--default-stream per-thread` calls the same function under a longer name.
#define CUSHRINK_PER_THREAD(function, suffix) \
  extern "C" __attribute__((alias(#function))) decltype(function) function##suffix;

namespace cushrink::runtime {

inline constexpr int multiprocessor_count = 4;  // Few, so that a grid that is sized by them stays cheap.
inline constexpr std::size_t device_memory_bytes = std::size_t{16} << 30;
inline constexpr int default_shared_bytes = 48 << 10;
inline constexpr int opt_in_shared_bytes = 227 << 10;

struct LoadedKernel {
  const emulator::Module* module = nullptr;
  const emulator::Kernel* kernel = nullptr;
  bool from_first_file = true;
  int registers = 0;
  std::size_t shared_limit = default_shared_bytes;
};

// The one emulated device of the process. All work is done by the time the call that asks for it returns.
class Runtime {
 public:
  Runtime();

  // Null if the program registered no such kernel.
  LoadedKernel* kernel(const void* host_function);
  // Their size is 0 if there is no such variable.
  emulator::Allocation variable(const std::string& name) const;
  emulator::Allocation symbol(const void* host_variable) const;

  // What a call that waits for the device does: shows what kernels printed, and reports a fault.
  cudaError_t synchronize();

  emulator::Device device;
  emulator::Resources resources;
  int architecture = 0;  // 90 for sm_90.
  std::map<cudaLimit, std::size_t> limits;
  std::map<emulator::Address, cudaMemoryType> memory_types;  // Of each live allocation.
  cudaError_t fault = cudaSuccess;                           // Sticky.
  std::string printed;

 private:
  std::vector<std::shared_ptr<const emulator::Module>> modules_;
  std::map<const void*, LoadedKernel> kernels_;
};

// The device's name for each kernel stub and shadow variable of the host.
std::map<const void*, std::string>& device_names();

std::recursive_mutex& api_mutex();
// Starts on first use and is never destroyed, because the program's own destructors still call CUDA.
Runtime& instance();
cudaError_t& last_error();

// Runs the body of an API function: under the lock, and with its error kept for cudaGetLastError.
template <typename Body>
cudaError_t call(Body body) {
  const std::lock_guard lock(api_mutex());
  const cudaError_t error = body(instance());
  if (error != cudaSuccess) last_error() = error;
  return error;
}

// The same for a function that waits for the device, and so fails after a fault.
template <typename Body>
cudaError_t call_when_idle(Body body) {
  return call([&](Runtime& runtime) { return runtime.synchronize() != cudaSuccess ? runtime.fault : body(runtime); });
}

cudaError_t synchronize();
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
