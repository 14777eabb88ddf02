// Memory that is allocated and freed in the order of a stream or a graph. A pool only keeps accounts: no address is
// used again, so that a stale pointer stays a finding.

#include <cstring>

#include "emulator/runtime/exports.h"
#include "emulator/runtime/streams.h"

using namespace cushrink;
using namespace cushrink::runtime;

struct CUmemPoolHandle_st {
  std::map<cudaMemPoolAttr, std::uint64_t> attributes{{cudaMemPoolReuseFollowEventDependencies, 1},
                                                      {cudaMemPoolReuseAllowOpportunistic, 1},
                                                      {cudaMemPoolReuseAllowInternalDependencies, 1}};
  cudaMemoryType type = cudaMemoryTypeDevice;
};

namespace {

cudaMemPool_t default_pool() {
  static auto* const pool = new CUmemPoolHandle_st;
  return pool;
}

cudaMemPool_t& current_pool() {
  static cudaMemPool_t pool = default_pool();
  return pool;
}

void count(CUmemPoolHandle_st& pool, std::int64_t change) {
  auto& figures = pool.attributes;
  const std::uint64_t used = figures[cudaMemPoolAttrReservedMemCurrent] = figures[cudaMemPoolAttrUsedMemCurrent] +=
      change;
  for (const auto peak : {cudaMemPoolAttrUsedMemHigh, cudaMemPoolAttrReservedMemHigh})
    figures[peak] = std::max(figures[peak], used);
}

std::size_t size_of(cudaMemPoolAttr attribute) {
  return attribute < cudaMemPoolAttrReleaseThreshold ? sizeof(int) : sizeof(std::uint64_t);
}

// It conflicts with any use of the memory, as a write to all of it would.
Work claim(Runtime& runtime, void* pointer, cudaGraphNodeType type, const char* actor) {
  const emulator::Allocation whole = runtime.device.find(address_of(pointer));
  Effect effect{.actor = actor, .launch = runtime.latest_launch(), .caller = runtime.caller()};
  if (whole.size != 0) effect.footprint.ranges = {{whole.address, whole.size, emulator::Footprint::Use::written}};
  return {.type = type, .run = [effect](Runtime& later) { later.note(effect); }};
}

}  // namespace

Work runtime::allocation_work(Runtime& runtime, void* pointer) {
  return claim(runtime, pointer, cudaGraphNodeTypeMemAlloc, "a stream-ordered allocation");
}

Work runtime::release_work(Runtime& runtime, void* pointer, bool for_graph) {
  const auto known = runtime.memory.find(address_of(pointer));
  if (known == runtime.memory.end() || (for_graph && !known->second.of_graph)) return {cudaErrorInvalidValue};
  Work work = claim(runtime, pointer, cudaGraphNodeTypeMemFree, "a stream-ordered release");
  if (known->second.of_graph) return work;
  if (known->second.pool)
    count(*known->second.pool, -static_cast<std::int64_t>(runtime.device.find(known->first).size));
  work.run = [note = work.run, address = known->first](Runtime& later) {
    note(later);
    later.device.free(address);
  };
  runtime.memory.erase(known);
  return work;
}

extern "C" {

cudaError_t cudaMallocFromPoolAsync(void** pointer, std::size_t size, cudaMemPool_t pool, cudaStream_t handle) {
  return call_with_stream(handle, [&](Runtime& runtime, CUstream_st& stream) {
    if (!pool) return cudaErrorInvalidValue;
    const bool of_graph = stream.is_captured();
    if (const cudaError_t error = runtime.allocate(pointer, size, {pool->type, false, of_graph, pool})) return error;
    if (!of_graph) count(*pool, static_cast<std::int64_t>(size));
    return enqueue(runtime, stream, allocation_work(runtime, *pointer));
  });
}

cudaError_t cudaMallocAsync(void** pointer, std::size_t size, cudaStream_t stream) {
  return cudaMallocFromPoolAsync(pointer, size, current_pool(), stream);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return call_with_stream(handle, [&](Runtime& runtime, CUstream_st& stream) {
    return pointer ? enqueue(runtime, stream, release_work(runtime, pointer, stream.is_captured())) : cudaSuccess;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  if (!pool || !properties) return fail(cudaErrorInvalidValue);
  const bool on_device = properties->location.type == cudaMemLocationTypeDevice;
  return answer(pool, new CUmemPoolHandle_st{.type = on_device ? cudaMemoryTypeDevice : cudaMemoryTypeHost});
}

// Its allocations may outlive it, and still count to it.
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  if (!pool || pool == default_pool()) return fail(cudaErrorInvalidValue);
  if (pool == current_pool()) current_pool() = default_pool();
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call([&](Runtime&) {
    if (!pool || !value) return cudaErrorInvalidValue;
    std::memcpy(&pool->attributes[attribute], value, size_of(attribute));
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call([&](Runtime&) {
    if (!pool || !value) return cudaErrorInvalidValue;
    std::memcpy(value, &pool->attributes[attribute], size_of(attribute));
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetGraphMemAttribute(int, cudaGraphMemAttributeType, void* value) {
  return call([&](Runtime& runtime) {
    std::uint64_t bytes = 0;
    for (const auto& [address, memory] : runtime.memory)
      bytes += memory.of_graph ? runtime.device.find(address).size : 0;
    return answer(static_cast<std::uint64_t*>(value), bytes);
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int) { return answer(pool, default_pool()); }
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int) { return answer(pool, current_pool()); }
cudaError_t cudaDeviceSetMemPool(int, cudaMemPool_t pool) { return answer(pool ? &current_pool() : nullptr, pool); }
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, std::size_t) { return cudaSuccess; }
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t, const cudaMemAccessDesc*, std::size_t) { return cudaSuccess; }
cudaError_t cudaDeviceGraphMemTrim(int) { return cudaSuccess; }
}

CUSHRINK_PER_THREAD(cudaMallocAsync, _ptsz, 3)
CUSHRINK_PER_THREAD(cudaMallocFromPoolAsync, _ptsz, 4)
CUSHRINK_PER_THREAD(cudaFreeAsync, _ptsz, 2)
