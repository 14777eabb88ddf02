// The runtime's functions that the recorder stands in front of.

#include <ctime>

#include "oracle/run/recorder/next.h"
#include "oracle/run/recorder/recorder.h"

using namespace cushrink::recorder;
using Kind = Block::Kind;

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)

// Defines a function as an expression in which `call` calls the real one.
#define WATCH(name, parameters, arguments, ...)                    \
  extern "C" cudaError_t name parameters {                         \
    static auto* const real = next<cudaError_t parameters>(#name); \
    const Call call = [&] { return real arguments; };              \
    return __VA_ARGS__;                                            \
  }

// The same, and its twin for `--default-stream per-thread`.
#define WATCH_BOTH(name, suffix, ...) WATCH(name, __VA_ARGS__) WATCH(name##suffix, __VA_ARGS__)

namespace {

cudaError_t name_handle(cudaKernel_t* handle, const void* stub, const Call& call) {
  const cudaError_t status = call();
  const std::lock_guard lock(state().mutex);
  if (status == cudaSuccess) state().kernels.try_emplace(*handle, state().kernels[stub]);
  return status;
}

// The size is known only after the call.
cudaError_t allocate_pitched(void** pointer, const size_t* pitch, size_t rows, const Call& call) {
  const cudaError_t status = call();
  return allocate(pointer, status == cudaSuccess ? *pitch * rows : 0, Kind::device, [&] { return status; });
}

void add_variable(Variable variable) {
  const std::lock_guard lock(state().mutex);
  state().variables.push_back(std::move(variable));
}

}  // namespace

extern "C" {

void __cudaRegisterFunction(void** module, const char* stub, char* device_function, const char* name, int limit,
                            uint3* thread, uint3* block, dim3* block_size, dim3* grid_size, int* warp_size) {
  CUSHRINK_NEXT(__cudaRegisterFunction)
  (module, stub, device_function, name, limit, thread, block, block_size, grid_size, warp_size);
  const std::lock_guard lock(state().mutex);
  state().kernels[stub] = {stub, name};
}

void __cudaRegisterVar(void** module, char* symbol, char* address, const char* name, int external, size_t size,
                       int constant, int global) {
  CUSHRINK_NEXT(__cudaRegisterVar)(module, symbol, address, name, external, size, constant, global);
  add_variable({module, symbol, name, size});
}

void __cudaRegisterManagedVar(void** module, void** place, char* address, const char* name, int external, size_t size,
                              int constant, int global) {
  CUSHRINK_NEXT(__cudaRegisterManagedVar)(module, place, address, name, external, size, constant, global);
  add_variable({module, static_cast<void*>(place), name, size, true});
}

// Every run starts at the same second, so that srand(time(0)) gives both builds the same data.
time_t time(time_t* result) noexcept {
  constexpr time_t start = 1'750'000'000;
  timespec clock{};
  clock_gettime(CLOCK_MONOTONIC, &clock);
  const double seconds = static_cast<double>(clock.tv_sec) + static_cast<double>(clock.tv_nsec) / 1e9;
  static const double first = seconds;
  const time_t now = start + static_cast<time_t>(seconds - first);
  if (result) *result = now;
  return now;
}
}

// clang-format off
WATCH(__cudaGetKernel, (cudaKernel_t* handle, const void* stub), (handle, stub), name_handle(handle, stub, call))
WATCH(cudaGetKernel, (cudaKernel_t* handle, const void* stub), (handle, stub), name_handle(handle, stub, call))

WATCH_BOTH(__cudaLaunchKernel, _ptsz,
           (cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t shared, cudaStream_t stream),
           (kernel, grid, block, arguments, shared, stream),
           launch({kernel, grid, block, arguments, shared, stream}, call))
WATCH_BOTH(cudaLaunchKernel, _ptsz,
           (const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared, cudaStream_t stream),
           (kernel, grid, block, arguments, shared, stream),
           launch({kernel, grid, block, arguments, shared, stream}, call))
WATCH_BOTH(cudaLaunchCooperativeKernel, _ptsz,
           (const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared, cudaStream_t stream),
           (kernel, grid, block, arguments, shared, stream),
           launch({kernel, grid, block, arguments, shared, stream}, call))
WATCH_BOTH(cudaLaunchKernelExC, _ptsz, (const cudaLaunchConfig_t* how, const void* kernel, void** arguments),
           (how, kernel, arguments),
           launch({kernel, how->gridDim, how->blockDim, arguments, how->dynamicSmemBytes, how->stream}, call))

WATCH(cudaMalloc, (void** pointer, size_t size), (pointer, size), allocate(pointer, size, Kind::device, call))
WATCH_BOTH(cudaMallocAsync, _ptsz, (void** pointer, size_t size, cudaStream_t stream), (pointer, size, stream),
           allocate(pointer, size, Kind::device, call))
WATCH(cudaMallocPitch, (void** pointer, size_t* pitch, size_t width, size_t rows), (pointer, pitch, width, rows),
      allocate_pitched(pointer, pitch, rows, call))
WATCH(cudaMalloc3D, (cudaPitchedPtr* memory, cudaExtent extent), (memory, extent),
      allocate_pitched(&memory->ptr, &memory->pitch, extent.height * extent.depth, call))
WATCH(cudaMallocManaged, (void** pointer, size_t size, unsigned flags), (pointer, size, flags),
      allocate(pointer, size, Kind::shared_with_host, call))
WATCH(cudaMallocHost, (void** pointer, size_t size), (pointer, size), allocate(pointer, size, Kind::shared_with_host, call))
WATCH(cudaHostAlloc, (void** pointer, size_t size, unsigned flags), (pointer, size, flags),
      allocate(pointer, size, Kind::shared_with_host, call))
WATCH(cudaHostRegister, (void* pointer, size_t size, unsigned flags), (pointer, size, flags),
      allocate(&pointer, size, Kind::registered, call))
WATCH(cudaFree, (void* pointer), (pointer), release(pointer, call))
WATCH_BOTH(cudaFreeAsync, _ptsz, (void* pointer, cudaStream_t stream), (pointer, stream), release(pointer, call))
WATCH(cudaFreeHost, (void* pointer), (pointer), release(pointer, call))
WATCH(cudaHostUnregister, (void* pointer), (pointer), release(pointer, call))
WATCH(cudaDeviceReset, (), (), reset(call))

WATCH_BOTH(cudaMemcpy, _ptds, (void* to, const void* from, size_t size, cudaMemcpyKind kind), (to, from, size, kind),
           copy(to, size, kind, call))
WATCH_BOTH(cudaMemcpyAsync, _ptsz, (void* to, const void* from, size_t size, cudaMemcpyKind kind, cudaStream_t stream),
           (to, from, size, kind, stream), copy(to, size, kind, call))
WATCH_BOTH(cudaMemcpy2D, _ptds,
           (void* to, size_t pitch, const void* from, size_t from_pitch, size_t width, size_t rows, cudaMemcpyKind kind),
           (to, pitch, from, from_pitch, width, rows, kind), copy(to, pitch == width ? width * rows : width, kind, call))
WATCH_BOTH(cudaMemcpyFromSymbol, _ptds, (void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind),
           (to, symbol, size, offset, kind), copy(to, size, kind, call))
WATCH_BOTH(cudaMemset, _ptds, (void* to, int value, size_t size), (to, value, size), store(to, call))
WATCH_BOTH(cudaMemsetAsync, _ptsz, (void* to, int value, size_t size, cudaStream_t stream), (to, value, size, stream),
           store(to, call))
WATCH_BOTH(cudaMemset2D, _ptds, (void* to, size_t pitch, int value, size_t width, size_t rows),
           (to, pitch, value, width, rows), store(to, call))

WATCH(cudaDeviceSynchronize, (), (), await(call))
WATCH_BOTH(cudaStreamSynchronize, _ptsz, (cudaStream_t stream), (stream), await(call))
WATCH(cudaEventSynchronize, (cudaEvent_t event), (event), observe(call()))
WATCH(cudaGetLastError, (), (), observe(call()))
WATCH(cudaSetDevice, (int device), (device), observe(call()))
WATCH(cudaGetDeviceCount, (int* count), (count), observe(call()))
// clang-format on

// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
