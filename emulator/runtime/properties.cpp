// The device's attributes and properties.

#include <cstring>
#include <utility>

#include "emulator/runtime/exports.h"

using namespace cushrink::runtime;

namespace {

constexpr int texture_1d = 131072;
constexpr int texture_2d = 65536;
constexpr int texture_3d = 16384;
constexpr int texture_layered = 32768;
constexpr int texture_layers = 2048;
constexpr int texture_linear = 1 << 28;

// Whatever is not listed is 0: a feature that the emulator lacks.
int attribute_value(const cushrink::emulator::Architecture& gpu, cudaDeviceAttr attribute) {
  const std::pair<cudaDeviceAttr, std::size_t> values[] = {
      {cudaDevAttrComputeCapabilityMajor, gpu.number / 10},
      {cudaDevAttrComputeCapabilityMinor, gpu.number % 10},
      {cudaDevAttrMaxThreadsPerBlock, 1024},
      {cudaDevAttrMaxBlockDimX, 1024},
      {cudaDevAttrMaxBlockDimY, 1024},
      {cudaDevAttrMaxBlockDimZ, 64},
      {cudaDevAttrMaxGridDimX, INT32_MAX},
      {cudaDevAttrMaxGridDimY, 65535},
      {cudaDevAttrMaxGridDimZ, 65535},
      {cudaDevAttrMaxSharedMemoryPerBlock, default_shared_bytes},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu.shared_bytes},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, gpu.shared_bytes_per_multiprocessor()},
      {cudaDevAttrReservedSharedMemoryPerBlock, gpu.reserved_shared_bytes},
      {cudaDevAttrTotalConstantMemory, 65536},
      {cudaDevAttrWarpSize, 32},
      {cudaDevAttrMaxPitch, INT32_MAX},
      {cudaDevAttrMaxRegistersPerBlock, 65536},
      {cudaDevAttrMaxRegistersPerMultiprocessor, 65536},
      {cudaDevAttrMultiProcessorCount, multiprocessor_count},
      {cudaDevAttrMaxThreadsPerMultiProcessor, gpu.threads_per_multiprocessor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, gpu.blocks_per_multiprocessor},
      {cudaDevAttrClockRate, 1'000'000},
      {cudaDevAttrMemoryClockRate, 1'000'000},
      {cudaDevAttrGlobalMemoryBusWidth, 256},
      {cudaDevAttrL2CacheSize, 4 << 20},
      {cudaDevAttrTextureAlignment, 512},
      {cudaDevAttrTexturePitchAlignment, 32},
      {cudaDevAttrSurfaceAlignment, 512},
      {cudaDevAttrMaxTexture1DWidth, texture_1d},
      {cudaDevAttrMaxTexture1DLinearWidth, texture_linear},
      {cudaDevAttrMaxTexture2DWidth, texture_1d},
      {cudaDevAttrMaxTexture2DHeight, texture_2d},
      {cudaDevAttrMaxTexture3DWidth, texture_3d},
      {cudaDevAttrMaxTexture3DHeight, texture_3d},
      {cudaDevAttrMaxTexture3DDepth, texture_3d},
      {cudaDevAttrCanMapHostMemory, 1},
      {cudaDevAttrHostRegisterSupported, 1},
      {cudaDevAttrUnifiedAddressing, 1},
      {cudaDevAttrManagedMemory, 1},
      {cudaDevAttrCooperativeLaunch, 1},
      {cudaDevAttrConcurrentManagedAccess, 1},
      {cudaDevAttrMemoryPoolsSupported, 1},
      {cudaDevAttrGpuOverlap, 1},
      {cudaDevAttrConcurrentKernels, 1},
      {cudaDevAttrAsyncEngineCount, 2},
      {cudaDevAttrStreamPrioritiesSupported, 1},
      {cudaDevAttrClusterLaunch, gpu.has_clusters()},
  };
  for (const auto& [key, value] : values)
    if (key == attribute) return static_cast<int>(value);
  return 0;
}

// Fills in a cudaDeviceProp member by member, since the headers at hand have only one of its two layouts.
class PropertyWriter {
 public:
  PropertyWriter(void* properties, bool for_cuda_12)
      : start_(static_cast<char*>(properties)), for_cuda_12_(for_cuda_12) {
    std::memset(start_, 0, for_cuda_12 ? 1032 : 1008);
    std::strcpy(start_, "cushrink emulator");
  }

  void size(std::size_t value) { put(value); }
  void sizes(std::initializer_list<cudaDeviceAttr> attributes) {
    for (const cudaDeviceAttr attribute : attributes) size(value_of(attribute));
  }
  void numbers(std::initializer_list<int> values) {
    for (const int value : values) put(value);
  }
  void ints(std::initializer_list<cudaDeviceAttr> attributes) {
    for (const cudaDeviceAttr attribute : attributes) put(value_of(attribute));
  }
  void only_in_12(cudaDeviceAttr attribute) {
    if (for_cuda_12_) ints({attribute});
  }

 private:
  static int value_of(cudaDeviceAttr attribute) { return attribute_value(instance().architecture, attribute); }

  template <typename T>
  void put(T value) {
    offset_ = (offset_ + sizeof value - 1) / sizeof value * sizeof value;
    std::memcpy(start_ + offset_, &value, sizeof value);
    offset_ += sizeof value;
  }

  char* start_;
  bool for_cuda_12_;
  std::size_t offset_ = offsetof(cudaDeviceProp, totalGlobalMem);
};

void write_texture_limits(PropertyWriter& out) {
  out.numbers({texture_1d, 0});
  out.only_in_12(cudaDevAttrMaxTexture1DLinearWidth);
  // Of textures: 2D, mipmapped, linear and gathered; 3D in two ways; cubemaps; the three with layers.
  out.numbers({texture_1d, texture_2d, 0, 0, texture_1d, 65000, 2097120, texture_layered, texture_layered});
  out.numbers({texture_3d, texture_3d, texture_3d, texture_3d / 2, texture_3d / 2, texture_layered, texture_layered});
  out.numbers(
      {texture_layered, texture_layers, texture_layered, texture_layered, texture_layers, texture_layered, 2046});
  // Of surfaces: 1D, 2D and 3D; the two with layers; cubemaps without and with.
  out.numbers({texture_layered, texture_1d, texture_2d, texture_3d, texture_3d, texture_3d});
  out.numbers({texture_layered, texture_layers, texture_layered, texture_layered, texture_layers});
  out.numbers({texture_layered, texture_layered, 2046});
}

void write_properties(PropertyWriter out) {
  constexpr auto multi_device_launch = static_cast<cudaDeviceAttr>(96);
  out.size(device_memory_bytes);
  out.sizes({cudaDevAttrMaxSharedMemoryPerBlock});
  out.ints({cudaDevAttrMaxRegistersPerBlock, cudaDevAttrWarpSize});
  out.sizes({cudaDevAttrMaxPitch});
  out.ints({cudaDevAttrMaxThreadsPerBlock, cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ,
            cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ});
  out.only_in_12(cudaDevAttrClockRate);
  out.sizes({cudaDevAttrTotalConstantMemory});
  out.ints({cudaDevAttrComputeCapabilityMajor, cudaDevAttrComputeCapabilityMinor});
  out.sizes({cudaDevAttrTextureAlignment, cudaDevAttrTexturePitchAlignment});
  out.only_in_12(cudaDevAttrGpuOverlap);
  out.ints({cudaDevAttrMultiProcessorCount});
  out.only_in_12(cudaDevAttrKernelExecTimeout);
  out.ints({cudaDevAttrIntegrated, cudaDevAttrCanMapHostMemory});
  out.only_in_12(cudaDevAttrComputeMode);
  write_texture_limits(out);
  out.sizes({cudaDevAttrSurfaceAlignment});
  out.ints({cudaDevAttrConcurrentKernels, cudaDevAttrEccEnabled, cudaDevAttrPciBusId, cudaDevAttrPciDeviceId,
            cudaDevAttrPciDomainId, cudaDevAttrTccDriver, cudaDevAttrAsyncEngineCount, cudaDevAttrUnifiedAddressing});
  out.only_in_12(cudaDevAttrMemoryClockRate);
  out.ints({cudaDevAttrGlobalMemoryBusWidth, cudaDevAttrL2CacheSize, cudaDevAttrMaxPersistingL2CacheSize,
            cudaDevAttrMaxThreadsPerMultiProcessor, cudaDevAttrStreamPrioritiesSupported,
            cudaDevAttrGlobalL1CacheSupported, cudaDevAttrLocalL1CacheSupported});
  out.sizes({cudaDevAttrMaxSharedMemoryPerMultiprocessor});
  out.ints({cudaDevAttrMaxRegistersPerMultiprocessor, cudaDevAttrManagedMemory, cudaDevAttrIsMultiGpuBoard,
            cudaDevAttrMultiGpuBoardGroupID, cudaDevAttrHostNativeAtomicSupported});
  out.only_in_12(cudaDevAttrSingleToDoublePrecisionPerfRatio);
  out.ints({cudaDevAttrPageableMemoryAccess, cudaDevAttrConcurrentManagedAccess, cudaDevAttrComputePreemptionSupported,
            cudaDevAttrCanUseHostPointerForRegisteredMem, cudaDevAttrCooperativeLaunch});
  out.only_in_12(multi_device_launch);
  out.sizes({cudaDevAttrMaxSharedMemoryPerBlockOptin});
  out.ints({cudaDevAttrPageableMemoryAccessUsesHostPageTables, cudaDevAttrDirectManagedMemAccessFromHost,
            cudaDevAttrMaxBlocksPerMultiprocessor, cudaDevAttrMaxAccessPolicyWindowSize});
  out.sizes({cudaDevAttrReservedSharedMemoryPerBlock});
  out.ints({cudaDevAttrHostRegisterSupported, cudaDevAttrSparseCudaArraySupported,
            cudaDevAttrHostRegisterReadOnlySupported, cudaDevAttrTimelineSemaphoreInteropSupported,
            cudaDevAttrMemoryPoolsSupported, cudaDevAttrGPUDirectRDMASupported,
            cudaDevAttrGPUDirectRDMAFlushWritesOptions, cudaDevAttrGPUDirectRDMAWritesOrdering,
            cudaDevAttrMemoryPoolSupportedHandleTypes, cudaDevAttrDeferredMappingCudaArraySupported,
            cudaDevAttrIpcEventSupport, cudaDevAttrClusterLaunch});
}

template <bool for_cuda_12>
cudaError_t get_properties(void* properties, int device) {
  return call([&](Runtime&) {
    if (!properties) return cudaErrorInvalidValue;
    if (device != 0) return cudaErrorInvalidDevice;
    write_properties({properties, for_cuda_12});
    return cudaSuccess;
  });
}

}  // namespace

extern "C" cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return call([&](Runtime& runtime) {
    return device == 0 ? answer(value, attribute_value(runtime.architecture, attribute)) : cudaErrorInvalidDevice;
  });
}

// CUDA 12's headers turn the one name into the other.
#undef cudaGetDeviceProperties
CUSHRINK_EXPORT(cudaGetDeviceProperties, get_properties<false>, 2)
CUSHRINK_EXPORT(cudaGetDeviceProperties_v2, get_properties<true>, 2)
