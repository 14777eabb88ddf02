// The runtime's functions that the recorder stands in front of.

#include <span>

#include "emulator/runtime/program.h"
#include "oracle/run/recorder/next.h"
#include "oracle/run/recorder/recorder.h"
#include "oracle/run/recorder/seeds.h"

using namespace cushrink::recorder;
using Kind = Block::Kind;

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)

// Defines a function as an expression in which `call` calls the real one. Only the linker sees its name, since
// the headers of each toolkit declare some of them differently.
#define WATCH(name, parameters, arguments, ...)                    \
  cudaError_t watched_##name parameters __asm__(#name);            \
  cudaError_t watched_##name parameters {                          \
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

// The extent counts elements if an array takes part, and bytes otherwise.
Box target_of(const cudaMemcpy3DParms* copy) {
  if (!copy || copy->dstArray) return {};
  cudaChannelFormatDesc format{8};
  if (copy->srcArray) CUSHRINK_NEXT(cudaArrayGetInfo)(&format, nullptr, nullptr, copy->srcArray);
  const size_t pitch = copy->dstPtr.pitch;
  const size_t layer_pitch = pitch * copy->dstPtr.ysize;
  return {static_cast<char*>(copy->dstPtr.ptr) + copy->dstPos.z * layer_pitch + copy->dstPos.y * pitch + copy->dstPos.x,
          copy->extent.width * (format.x + format.y + format.z + format.w) / 8,
          copy->extent.height,
          pitch,
          copy->extent.depth,
          layer_pitch};
}

cudaMemcpyKind kind_of(const cudaMemcpy3DParms* copy) { return copy ? copy->kind : cudaMemcpyDefault; }

cudaError_t count_captures(int change, const Call& call) {
  const cudaError_t status = call();
  const std::lock_guard lock(state().mutex);
  // A capture that has failed ends too.
  if (status == cudaSuccess || change < 0) state().captures = std::max(0, state().captures + change);
  return status;
}

bool is_cooperative(const cudaLaunchConfig_t& launch) {
  return std::any_of(launch.attrs, launch.attrs + launch.numAttrs, [](const cudaLaunchAttribute& attribute) {
    return attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative != 0;
  });
}

dim3 cluster_of(const cudaLaunchConfig_t& launch) {
  for (const cudaLaunchAttribute& attribute : std::span(launch.attrs, launch.numAttrs)) {
    const auto& size = attribute.val.clusterDim;
    if (attribute.id == cudaLaunchAttributeClusterDimension) return {size.x, size.y, size.z};
  }
  return {};
}

cudaError_t add_kernel_node(const cudaKernelNodeParams* node, const Call& call) {
  if (node) count_launch(node->func);
  return call();
}

cudaError_t add_node(const void* parameters, const Call& call) {
  const auto* const node = static_cast<const cudaGraphNodeParams*>(parameters);
  if (node && node->type == cudaGraphNodeTypeKernel) count_launch(node->kernel.func);
  return call();
}

cudaError_t varies(const char* source, const Call& call) {
  note_source(source, false);
  return call();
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
  state().kernels[stub] = {name};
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
           launch({kernel, grid, block, arguments, shared, stream, {}, true}, call))
WATCH_BOTH(cudaLaunchKernelExC, _ptsz, (const cudaLaunchConfig_t* how, const void* kernel, void** arguments),
           (how, kernel, arguments),
           launch({kernel, how->gridDim, how->blockDim, arguments, how->dynamicSmemBytes, how->stream, cluster_of(*how), is_cooperative(*how)}, call))

WATCH(cudaMalloc, (void** pointer, size_t size), (pointer, size), allocate(pointer, size, Kind::device, call))
WATCH_BOTH(cudaMallocAsync, _ptsz, (void** pointer, size_t size, cudaStream_t stream), (pointer, size, stream),
           allocate(pointer, size, Kind::device, call))
WATCH_BOTH(cudaMallocFromPoolAsync, _ptsz, (void** pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream),
           (pointer, size, pool, stream), allocate(pointer, size, Kind::device, call))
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

// A function and its asynchronous form. The last argument may use `stream`.
#define LIST(...) __VA_ARGS__
#define WATCH_WORK(name, parameters, arguments, ...) \
  WATCH_BOTH(name, _ptds, parameters, arguments, [&]([[maybe_unused]] cudaStream_t stream) { return __VA_ARGS__; }({})) \
  WATCH_BOTH(name##Async, _ptsz, (LIST parameters, cudaStream_t stream), (LIST arguments, stream), __VA_ARGS__)

WATCH_WORK(cudaMemcpy, (void* to, const void* from, size_t size, cudaMemcpyKind kind), (to, from, size, kind),
           copy({to, size}, kind, stream, call))
WATCH_WORK(cudaMemcpy2D,
           (void* to, size_t pitch, const void* from, size_t from_pitch, size_t width, size_t rows, cudaMemcpyKind kind),
           (to, pitch, from, from_pitch, width, rows, kind), copy({to, width, rows, pitch}, kind, stream, call))
WATCH_WORK(cudaMemcpy2DFromArray,
           (void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width, size_t rows,
            cudaMemcpyKind kind),
           (to, pitch, from, x, y, width, rows, kind), copy({to, width, rows, pitch}, kind, stream, call))
WATCH_WORK(cudaMemcpy2DToArray,
           (cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width, size_t rows,
            cudaMemcpyKind kind),
           (to, x, y, from, pitch, width, rows, kind), submit(call))
WATCH_WORK(cudaMemcpy3D, (const cudaMemcpy3DParms* how), (how), copy(target_of(how), kind_of(how), stream, call))
WATCH_WORK(cudaMemcpyFromSymbol, (void* to, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind),
           (to, symbol, size, offset, kind), copy({to, size}, kind, stream, call))
WATCH_WORK(cudaMemcpyToSymbol, (const void* symbol, const void* from, size_t size, size_t offset, cudaMemcpyKind kind),
           (symbol, from, size, offset, kind), submit(call))
WATCH_WORK(cudaMemset, (void* to, int value, size_t size), (to, value, size), store(to, call))
WATCH_WORK(cudaMemset2D, (void* to, size_t pitch, int value, size_t width, size_t rows), (to, pitch, value, width, rows),
           store(to, call))
WATCH_WORK(cudaMemset3D, (cudaPitchedPtr to, int value, cudaExtent extent), (to, value, extent), store(to.ptr, call))

WATCH_BOTH(cudaLaunchHostFunc, _ptsz, (cudaStream_t stream, cudaHostFn_t function, void* data), (stream, function, data),
           submit(call))
WATCH_BOTH(cudaStreamAddCallback, _ptsz, (cudaStream_t stream, cudaStreamCallback_t function, void* data, unsigned flags),
           (stream, function, data, flags), submit(call))
WATCH_BOTH(cudaGraphLaunch, _ptsz, (cudaGraphExec_t graph, cudaStream_t stream), (graph, stream), launch_graph(call))
WATCH(cudaGraphAddKernelNode, (void* node, void* graph, void* after, size_t count, const cudaKernelNodeParams* kernel),
      (node, graph, after, count, kernel), add_kernel_node(kernel, call))
// CUDA 12 has these two forms, and CUDA 13 has the second under the name of the first.
WATCH(cudaGraphAddNode, (void* node, void* graph, void* after, void* fourth, void* fifth, void* sixth),
      (node, graph, after, fourth, fifth, sixth), add_node(cushrink::program::is_cuda_12() ? fifth : sixth, call))
WATCH(cudaGraphAddNode_v2, (void* node, void* graph, void* after, void* edges, size_t count, void* parameters),
      (node, graph, after, edges, count, parameters), add_node(parameters, call))
WATCH_BOTH(cudaStreamBeginCaptureToGraph, _ptsz,
           (cudaStream_t stream, cudaGraph_t graph, void* after, void* edges, size_t count, cudaStreamCaptureMode mode),
           (stream, graph, after, edges, count, mode), count_captures(1, call))
WATCH_BOTH(cudaStreamBeginCapture, _ptsz, (cudaStream_t stream, cudaStreamCaptureMode mode), (stream, mode),
           count_captures(1, call))
WATCH_BOTH(cudaStreamEndCapture, _ptsz, (cudaStream_t stream, cudaGraph_t* graph), (stream, graph),
           count_captures(-1, call))

WATCH(cudaDeviceSynchronize, (), (), await(call))
WATCH_BOTH(cudaStreamSynchronize, _ptsz, (cudaStream_t stream), (stream), await(call))
WATCH(cudaEventSynchronize, (cudaEvent_t event), (event), observe(call()))
WATCH(cudaGetLastError, (), (), observe(call()))
WATCH(cudaSetDevice, (int device), (device), observe(call()))
WATCH(cudaGetDeviceCount, (int* count), (count), observe(call()))

WATCH(cudaEventElapsedTime, (float* time, cudaEvent_t start, cudaEvent_t end), (time, start, end),
      varies("cudaEventElapsedTime", call))
WATCH(cudaEventElapsedTime_v2, (float* time, cudaEvent_t start, cudaEvent_t end), (time, start, end),
      varies("cudaEventElapsedTime", call))
WATCH(cudaMemGetInfo, (size_t* free, size_t* total), (free, total), varies("cudaMemGetInfo", call))
WATCH(cudaFuncGetAttributes, (cudaFuncAttributes* attributes, const void* kernel), (attributes, kernel),
      varies("cudaFuncGetAttributes", call))
WATCH(cudaOccupancyMaxActiveBlocksPerMultiprocessor, (int* blocks, const void* kernel, int threads, size_t shared),
      (blocks, kernel, threads, shared), varies("cudaOccupancyMaxActiveBlocksPerMultiprocessor", call))
WATCH(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
      (int* blocks, const void* kernel, int threads, size_t shared, unsigned flags),
      (blocks, kernel, threads, shared, flags), varies("cudaOccupancyMaxActiveBlocksPerMultiprocessor", call))
// clang-format on

// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
