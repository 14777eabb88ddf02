// The device's properties and limits.

#include <utility>

#include "emulator/runtime/runtime.h"

using namespace cushrink::runtime;

namespace {

// The limits are those of a Hopper GPU. Whatever is not listed is 0: a feature that the emulator lacks.
int attribute_value(const Runtime& runtime, cudaDeviceAttr attribute) {
  static constexpr std::pair<cudaDeviceAttr, int> values[] = {
      {cudaDevAttrMaxThreadsPerBlock, 1024},
      {cudaDevAttrMaxBlockDimX, 1024},
      {cudaDevAttrMaxBlockDimY, 1024},
      {cudaDevAttrMaxBlockDimZ, 64},
      {cudaDevAttrMaxGridDimX, INT32_MAX},
      {cudaDevAttrMaxGridDimY, 65535},
      {cudaDevAttrMaxGridDimZ, 65535},
      {cudaDevAttrMaxSharedMemoryPerBlock, default_shared_bytes},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, opt_in_shared_bytes},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, opt_in_shared_bytes + 1024},
      {cudaDevAttrReservedSharedMemoryPerBlock, 1024},
      {cudaDevAttrTotalConstantMemory, 65536},
      {cudaDevAttrWarpSize, 32},
      {cudaDevAttrMaxPitch, INT32_MAX},
      {cudaDevAttrMaxRegistersPerBlock, 65536},
      {cudaDevAttrMaxRegistersPerMultiprocessor, 65536},
      {cudaDevAttrMultiProcessorCount, multiprocessor_count},
      {cudaDevAttrMaxThreadsPerMultiProcessor, 2048},
      {cudaDevAttrMaxBlocksPerMultiprocessor, 32},
      {cudaDevAttrClockRate, 1'000'000},
      {cudaDevAttrMemoryClockRate, 1'000'000},
      {cudaDevAttrGlobalMemoryBusWidth, 256},
      {cudaDevAttrL2CacheSize, 4 << 20},
      {cudaDevAttrTextureAlignment, 512},
      {cudaDevAttrCanMapHostMemory, 1},
      {cudaDevAttrHostRegisterSupported, 1},
      {cudaDevAttrUnifiedAddressing, 1},
      {cudaDevAttrManagedMemory, 1},
      {cudaDevAttrCooperativeLaunch, 1},
      {cudaDevAttrConcurrentManagedAccess, 1},
      {cudaDevAttrMemoryPoolsSupported, 1},
  };
  if (attribute == cudaDevAttrComputeCapabilityMajor) return runtime.architecture / 10;
  if (attribute == cudaDevAttrComputeCapabilityMinor) return runtime.architecture % 10;
  for (const auto& [key, value] : values)
    if (key == attribute) return value;
  return 0;
}

cudaDeviceProp properties_of(const Runtime& runtime) {
  const auto value = [&](cudaDeviceAttr attribute) { return attribute_value(runtime, attribute); };
  cudaDeviceProp device{.name = "cushrink emulator"};
  device.totalGlobalMem = device_memory_bytes;
  device.major = value(cudaDevAttrComputeCapabilityMajor);
  device.minor = value(cudaDevAttrComputeCapabilityMinor);
  for (int axis = 0; axis < 3; ++axis) {
    device.maxThreadsDim[axis] = value(static_cast<cudaDeviceAttr>(cudaDevAttrMaxBlockDimX + axis));
    device.maxGridSize[axis] = value(static_cast<cudaDeviceAttr>(cudaDevAttrMaxGridDimX + axis));
  }
  device.maxThreadsPerBlock = value(cudaDevAttrMaxThreadsPerBlock);
  device.sharedMemPerBlock = value(cudaDevAttrMaxSharedMemoryPerBlock);
  device.sharedMemPerBlockOptin = value(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  device.sharedMemPerMultiprocessor = value(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  device.reservedSharedMemPerBlock = value(cudaDevAttrReservedSharedMemoryPerBlock);
  device.totalConstMem = value(cudaDevAttrTotalConstantMemory);
  device.warpSize = value(cudaDevAttrWarpSize);
  device.memPitch = value(cudaDevAttrMaxPitch);
  device.regsPerBlock = value(cudaDevAttrMaxRegistersPerBlock);
  device.regsPerMultiprocessor = value(cudaDevAttrMaxRegistersPerMultiprocessor);
  device.cooperativeLaunch = value(cudaDevAttrCooperativeLaunch);
  device.multiProcessorCount = value(cudaDevAttrMultiProcessorCount);
  device.maxThreadsPerMultiProcessor = value(cudaDevAttrMaxThreadsPerMultiProcessor);
  device.maxBlocksPerMultiProcessor = value(cudaDevAttrMaxBlocksPerMultiprocessor);
  device.memoryBusWidth = value(cudaDevAttrGlobalMemoryBusWidth);
  device.l2CacheSize = value(cudaDevAttrL2CacheSize);
  device.textureAlignment = value(cudaDevAttrTextureAlignment);
  device.canMapHostMemory = value(cudaDevAttrCanMapHostMemory);
  device.hostRegisterSupported = value(cudaDevAttrHostRegisterSupported);
  device.unifiedAddressing = value(cudaDevAttrUnifiedAddressing);
  device.managedMemory = value(cudaDevAttrManagedMemory);
  device.concurrentManagedAccess = value(cudaDevAttrConcurrentManagedAccess);
  device.memoryPoolsSupported = value(cudaDevAttrMemoryPoolsSupported);
  return device;
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return call([&](Runtime& runtime) {
    return device == 0 ? answer(properties, properties_of(runtime)) : cudaErrorInvalidDevice;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return call([&](Runtime& runtime) {
    return device == 0 ? answer(value, attribute_value(runtime, attribute)) : cudaErrorInvalidDevice;
  });
}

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
    for (const auto& [address, type] : runtime.memory_types) runtime.device.free(address);
    runtime.memory_types.clear();
    return last_error() = runtime.fault = cudaSuccess;
  });
}

cudaError_t cudaDeviceSynchronize() { return synchronize(); }
cudaError_t cudaGetDeviceCount(int* count) { return answer(count, 1); }
cudaError_t cudaGetDevice(int* device) { return answer(device, 0); }
cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : fail(cudaErrorInvalidDevice); }
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) { return answer(device, 0); }
cudaError_t cudaDeviceCanAccessPeer(int* can, int, int) { return answer(can, 0); }
cudaError_t cudaSetDeviceFlags(unsigned) { return cudaSuccess; }
cudaError_t cudaGetDeviceFlags(unsigned* flags) { return answer(flags, cudaDeviceMapHost); }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) { return cudaSuccess; }
cudaError_t cudaDriverGetVersion(int* version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }
}
