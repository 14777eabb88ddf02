// The attributes of kernels, and how many blocks of them fit.

#include <algorithm>

#include "emulator/runtime/exports.h"

using namespace cushrink;
using namespace cushrink::runtime;

namespace {

template <typename Body>
cudaError_t call_with_kernel(const void* function, Body body) {
  return call([&](Runtime& runtime) {
    LoadedKernel* loaded = runtime.kernel(function);
    return loaded ? body(runtime, *loaded) : cudaErrorInvalidDeviceFunction;
  });
}

int largest_block(const LoadedKernel& loaded) {
  std::uint32_t threads = loaded.kernel->max_threads ? loaded.kernel->max_threads : 1024;
  while (threads > 32 && emulator::launch_error({}, loaded.registers, {}, {threads}, 0)) threads -= 32;
  return static_cast<int>(threads);
}

cudaError_t parameter_info(const void* function, std::size_t index, std::size_t* offset, std::size_t* size) {
  return call_with_kernel(function, [&](Runtime&, const LoadedKernel& loaded) {
    if (index >= loaded.kernel->parameters.size()) return cudaErrorInvalidValue;
    if (size) *size = loaded.kernel->parameters[index].size;
    return answer(offset, loaded.kernel->parameters[index].offset);
  });
}

cudaError_t name_of(const char** name, const void* function) {
  return call_with_kernel(
      function, [&](Runtime&, const LoadedKernel& loaded) { return answer(name, loaded.kernel->name.c_str()); });
}

}  // namespace

extern "C" {

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return call_with_kernel(function, [&](Runtime& runtime, const LoadedKernel& loaded) {
    const auto frame = runtime.resources.frame_bytes.find(loaded.kernel->name);
    const emulator::Dim3 cluster = loaded.cluster.value_or(emulator::Dim3{0, 0, 0});
    cudaFuncAttributes result{};
    result.sharedSizeBytes = loaded.kernel->static_shared_bytes;
    result.localSizeBytes = frame == runtime.resources.frame_bytes.end() ? 0 : frame->second;
    result.maxThreadsPerBlock = largest_block(loaded);
    result.numRegs = loaded.registers;
    result.ptxVersion = result.binaryVersion = runtime.architecture.number;
    result.maxDynamicSharedSizeBytes = static_cast<int>(loaded.shared_limit - result.sharedSizeBytes);
    result.requiredClusterWidth = static_cast<int>(cluster.x);
    result.requiredClusterHeight = static_cast<int>(cluster.y);
    result.requiredClusterDepth = static_cast<int>(cluster.z);
    result.nonPortableClusterSizeAllowed = loaded.allows_large_cluster;
    return answer(attributes, result);
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return call_with_kernel(function, [&](Runtime& runtime, LoadedKernel& loaded) {
    const auto cluster = [&]() -> emulator::Dim3& {
      return loaded.cluster ? *loaded.cluster : loaded.cluster.emplace();
    };
    if (attribute == cudaFuncAttributeRequiredClusterWidth) cluster().x = value;
    if (attribute == cudaFuncAttributeRequiredClusterHeight) cluster().y = value;
    if (attribute == cudaFuncAttributeRequiredClusterDepth) cluster().z = value;
    if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed) loaded.allows_large_cluster = value != 0;
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
    const std::size_t total = loaded.kernel->static_shared_bytes + value;
    if (value < 0 || total > runtime.architecture.shared_bytes) return cudaErrorInvalidValue;
    loaded.shared_limit = total;
    return cudaSuccess;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          std::size_t shared_bytes) {
  return call_with_kernel(function, [&](Runtime& runtime, const LoadedKernel& loaded) {
    if (threads <= 0) return cudaErrorInvalidValue;
    const emulator::Architecture& gpu = runtime.architecture;
    const int lanes = (threads + 31) / 32 * 32;
    const std::size_t shared = loaded.kernel->static_shared_bytes + shared_bytes + gpu.reserved_shared_bytes;
    return answer(
        blocks, std::min({gpu.blocks_per_multiprocessor, gpu.threads_per_multiprocessor / lanes,
                          65536 / (lanes * std::max(loaded.registers, 1)),
                          static_cast<int>(gpu.shared_bytes_per_multiprocessor() / std::max<std::size_t>(shared, 1))}));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   std::size_t shared_bytes, unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* size, const void* function, const cudaLaunchConfig_t*) {
  return call_with_kernel(function, [&](Runtime&, const LoadedKernel& loaded) {
    return answer(size, loaded.cluster ? loaded.cluster->count() : loaded.allows_large_cluster ? 16 : 8);
  });
}

// The emulator runs a cluster of any size, however few multiprocessors it claims.
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* function, const cudaLaunchConfig_t* how) {
  return call_with_kernel(function, [&](Runtime&, const LoadedKernel& loaded) {
    if (!how) return cudaErrorInvalidValue;
    std::uint64_t size = loaded.cluster.value_or(emulator::Dim3{}).count();
    for (const cudaLaunchAttribute& attribute : std::span(how->attrs, how->numAttrs)) {
      const auto& shape = attribute.val.clusterDim;
      if (attribute.id == cudaLaunchAttributeClusterDimension) size = shape.x * shape.y * shape.z;
    }
    return size == 0 ? cudaErrorInvalidClusterSize
                     : answer(clusters, std::max<std::uint64_t>(multiprocessor_count / size, 1));
  });
}

cudaError_t cudaFuncSetCacheConfig(const void*, cudaFuncCache) { return cudaSuccess; }
}

CUSHRINK_EXPORT(cudaFuncGetParamInfo, parameter_info, 4)
CUSHRINK_EXPORT(cudaFuncGetName, name_of, 2)
