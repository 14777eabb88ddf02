// Device, managed and pinned memory.

#include <cstring>

#include "emulator/runtime/exports.h"
#include "emulator/runtime/program.h"
#include "emulator/runtime/streams.h"

using namespace cushrink;
using namespace cushrink::runtime;

namespace {

cudaError_t allocate(void** pointer, std::size_t size, cudaMemoryType type) {
  return call([&](Runtime& runtime) {
    const cudaError_t error = refuse_unsafe_call();
    return error != cudaSuccess ? error : runtime.allocate(pointer, size, {type});
  });
}

std::size_t pitch_of(std::size_t width) { return (width + 511) / 512 * 512; }

// Hints about where pages should lie mean nothing here. But on the legacy stream any work orders the other streams.
cudaError_t hint_in(cudaStream_t handle) {
  return call_with_stream(handle, [](Runtime& runtime, CUstream_st& stream) { return enqueue(runtime, stream, {}); });
}

cudaError_t prefetch(const void*, std::size_t, cudaMemLocation, unsigned, cudaStream_t stream) {
  return hint_in(stream);
}

// CUDA 12 has a device's number in place of the location and the flags.
cudaError_t either_prefetch(const void*, std::size_t, Either, Either a, Either b) {
  return hint_in((program::is_cuda_12() ? a : b).as<cudaStream_t>());
}

cudaError_t advise(const void*, std::size_t) { return cudaSuccess; }

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, std::size_t size) { return allocate(pointer, size, cudaMemoryTypeDevice); }
cudaError_t cudaMallocHost(void** pointer, std::size_t size) { return allocate(pointer, size, cudaMemoryTypeHost); }
cudaError_t cudaHostAlloc(void** pointer, std::size_t size, unsigned) { return cudaMallocHost(pointer, size); }

cudaError_t cudaMallocManaged(void** pointer, std::size_t size, unsigned) {
  return allocate(pointer, size, cudaMemoryTypeManaged);
}

cudaError_t cudaMallocPitch(void** pointer, std::size_t* pitch, std::size_t width, std::size_t height) {
  if (const cudaError_t error = answer(pitch, pitch_of(width))) return error;
  return cudaMalloc(pointer, *pitch * height);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
  if (const cudaError_t error = answer(pitched, cudaPitchedPtr{nullptr, 0, extent.width, extent.height})) return error;
  return cudaMallocPitch(&pitched->ptr, &pitched->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaFree(void* pointer) {
  return call([&](Runtime& runtime) {
    if (!pointer) return runtime.fault;
    if (const cudaError_t error = refuse_unsafe_call()) return error;
    if (const cudaError_t error = runtime.synchronize()) return error;
    const auto known = runtime.memory.find(address_of(pointer));
    if (known == runtime.memory.end()) return cudaErrorInvalidValue;
    if (known->second.of_graph) return cudaSuccess;
    if (!runtime.device.free(known->first)) return cudaErrorInvalidValue;
    runtime.memory.erase(known);
    return cudaSuccess;
  });
}

cudaError_t cudaFreeHost(void* pointer) { return cudaFree(pointer); }
cudaError_t cudaHostUnregister(void* pointer) { return cudaFree(pointer); }

cudaError_t cudaHostRegister(void* pointer, std::size_t size, unsigned) {
  return call([&](Runtime& runtime) {
    if (!pointer || size == 0) return cudaErrorInvalidValue;
    if (runtime.device.find(address_of(pointer)).size) return cudaErrorHostMemoryAlreadyRegistered;
    runtime.device.map_host(pointer, size);
    runtime.memory[address_of(pointer)] = {.type = cudaMemoryTypeHost, .registered = true};
    return cudaSuccess;
  });
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned) {
  return call([&](Runtime& runtime) {
    const bool mapped = runtime.device.find(address_of(host_pointer)).size != 0;
    return mapped ? answer(device_pointer, host_pointer) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return call([&](Runtime& runtime) {
    constexpr std::size_t bytes_in_cuda_12 = 24;
    constexpr std::size_t bytes_in_cuda_13 = 88;
    if (!attributes) return cudaErrorInvalidValue;
    std::memset(static_cast<void*>(attributes), 0, program::is_cuda_12() ? bytes_in_cuda_12 : bytes_in_cuda_13);
    const emulator::Allocation allocation = runtime.device.find(address_of(pointer));
    const auto known = runtime.memory.find(allocation.address);
    if (allocation.size) attributes->type = known == runtime.memory.end() ? cudaMemoryTypeDevice : known->second.type;
    if (allocation.size) attributes->devicePointer = const_cast<void*>(pointer);
    if (attributes->type != cudaMemoryTypeDevice) attributes->hostPointer = const_cast<void*>(pointer);
    return cudaSuccess;
  });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return call([&](Runtime& runtime) {
    std::size_t used = 0;
    for (const auto& [address, kind] : runtime.memory) used += runtime.device.find(address).size;
    if (total) *total = device_memory_bytes;
    if (free) *free = device_memory_bytes - std::min(used, device_memory_bytes);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void*, std::size_t, unsigned) { return hint_in(stream); }
}

CUSHRINK_PER_THREAD(cudaStreamAttachMemAsync, _ptsz, 4)
CUSHRINK_EXPORT_BOTH(cudaMemPrefetchAsync, either_prefetch, 5)
CUSHRINK_EXPORT_BOTH(cudaMemPrefetchAsync_v2, prefetch, 5)
CUSHRINK_EXPORT(cudaMemAdvise, advise, 2)
CUSHRINK_EXPORT(cudaMemAdvise_v2, advise, 2)
