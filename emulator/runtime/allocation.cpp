// Device, managed and pinned memory.

#include "emulator/runtime/runtime.h"

using namespace cushrink;
using namespace cushrink::runtime;

namespace {

cudaError_t allocate(void** pointer, std::size_t size, cudaMemoryType type) {
  return call([&](Runtime& runtime) {
    using Memory = emulator::Device::Memory;
    if (runtime.fault != cudaSuccess) return runtime.fault;
    if (size == 0 || !pointer) return answer(pointer, nullptr);
    const Memory kind = type == cudaMemoryTypeDevice ? Memory::device : Memory::shared_with_host;
    const emulator::Address address = size <= device_memory_bytes ? runtime.device.allocate(size, kind) : 0;
    if (address == 0) return cudaErrorMemoryAllocation;
    runtime.memory_types[address] = type;
    return answer(pointer, pointer_to(address));
  });
}

std::size_t pitch_of(std::size_t width) { return (width + 511) / 512 * 512; }

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, std::size_t size) { return allocate(pointer, size, cudaMemoryTypeDevice); }
cudaError_t cudaMallocAsync(void** pointer, std::size_t size, cudaStream_t) { return cudaMalloc(pointer, size); }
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
  return call_when_idle([&](Runtime& runtime) {
    const bool freed = runtime.memory_types.erase(address_of(pointer)) && runtime.device.free(address_of(pointer));
    return freed || !pointer ? cudaSuccess : cudaErrorInvalidValue;
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t) { return cudaFree(pointer); }
cudaError_t cudaFreeHost(void* pointer) { return cudaFree(pointer); }
cudaError_t cudaHostUnregister(void* pointer) { return cudaFree(pointer); }

cudaError_t cudaHostRegister(void* pointer, std::size_t size, unsigned) {
  return call([&](Runtime& runtime) {
    if (!pointer || size == 0) return cudaErrorInvalidValue;
    if (runtime.device.find(address_of(pointer)).size) return cudaErrorHostMemoryAlreadyRegistered;
    runtime.device.map_host(pointer, size);
    runtime.memory_types[address_of(pointer)] = cudaMemoryTypeHost;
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
    const emulator::Allocation allocation = runtime.device.find(address_of(pointer));
    const auto known = runtime.memory_types.find(allocation.address);
    cudaPointerAttributes result{};
    if (allocation.size) result.type = known == runtime.memory_types.end() ? cudaMemoryTypeDevice : known->second;
    if (allocation.size) result.devicePointer = const_cast<void*>(pointer);
    if (result.type != cudaMemoryTypeDevice) result.hostPointer = const_cast<void*>(pointer);
    return answer(attributes, result);
  });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return call([&](Runtime& runtime) {
    std::size_t used = 0;
    for (const auto& [address, type] : runtime.memory_types) used += runtime.device.find(address).size;
    if (total) *total = device_memory_bytes;
    if (free) *free = device_memory_bytes - std::min(used, device_memory_bytes);
    return cudaSuccess;
  });
}

// Hints about where pages should lie, which mean nothing here.
cudaError_t cudaMemPrefetchAsync(const void*, std::size_t, cudaMemLocation, unsigned, cudaStream_t) {
  return cudaSuccess;
}
cudaError_t cudaMemAdvise(const void*, std::size_t, cudaMemoryAdvise, cudaMemLocation) { return cudaSuccess; }
cudaError_t cudaStreamAttachMemAsync(cudaStream_t, void*, std::size_t, unsigned) { return cudaSuccess; }
}

CUSHRINK_PER_THREAD(cudaMallocAsync, _ptsz)
CUSHRINK_PER_THREAD(cudaFreeAsync, _ptsz)
CUSHRINK_PER_THREAD(cudaMemPrefetchAsync, _ptsz)
CUSHRINK_PER_THREAD(cudaStreamAttachMemAsync, _ptsz)
