// The device as a whole: its limits and flags, and waiting for it.

#include <algorithm>

#include "emulator/runtime/exports.h"
#include "emulator/runtime/program.h"
#include "emulator/runtime/streams.h"

using namespace cushrink;
using namespace cushrink::runtime;

extern "C" {

cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value) {
  return call([&](Runtime& runtime) { return answer(&runtime.limits[limit], value); });
}

cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit) {
  return call([&](Runtime& runtime) { return answer(value, runtime.limits[limit]); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = -5;
  return cudaSuccess;
}

cudaError_t cudaDeviceReset() {
  return call([](Runtime& runtime) {
    runtime.synchronize();
    for (const auto& [address, kind] : runtime.memory) runtime.device.free(address);
    std::erase_if(runtime.memory, [&](const auto& entry) { return runtime.device.find(entry.first).size == 0; });
    return last_error() = runtime.fault = cudaSuccess;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return call([](Runtime& runtime) {
    const cudaError_t error = refuse_device_wait();
    return error != cudaSuccess ? error : runtime.synchronize();
  });
}

cudaError_t cudaInitDevice(int device, unsigned, unsigned) { return cudaSetDevice(device); }
cudaError_t cudaGetDeviceCount(int* count) { return answer(count, 1); }
cudaError_t cudaGetDevice(int* device) { return answer(device, 0); }
cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : fail(cudaErrorInvalidDevice); }
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) { return answer(device, 0); }
cudaError_t cudaDeviceCanAccessPeer(int* can, int, int) { return answer(can, 0); }
cudaError_t cudaSetDeviceFlags(unsigned) { return cudaSuccess; }
cudaError_t cudaGetDeviceFlags(unsigned* flags) { return answer(flags, cudaDeviceMapHost); }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) { return cudaSuccess; }
cudaError_t cudaDriverGetVersion(int* version) { return answer(version, std::max(program::runtime_version(), 13000)); }
cudaError_t cudaRuntimeGetVersion(int* version) { return answer(version, program::runtime_version()); }
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }
}

// Names that CUDA 13 has dropped.
CUSHRINK_EXPORT(cudaThreadSynchronize, cudaDeviceSynchronize, 0)
CUSHRINK_EXPORT(cudaThreadExit, cudaDeviceReset, 0)
CUSHRINK_EXPORT(cudaThreadSetLimit, cudaDeviceSetLimit, 2)
CUSHRINK_EXPORT(cudaThreadGetLimit, cudaDeviceGetLimit, 2)
CUSHRINK_EXPORT(cudaThreadSetCacheConfig, cudaDeviceSetCacheConfig, 1)
CUSHRINK_EXPORT(cudaDeviceSetSharedMemConfig, cudaSetDeviceFlags, 1)
