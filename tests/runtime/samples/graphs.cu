// Uses graphs, pools, arrays and the functions that differ between toolkits. Prints each expectation that fails, and
// then "done". A GPU prints the same.
#include <cuda.h>

#include <cstddef>
#include <cstdio>
#include <cstring>

#define EXPECT(condition) \
  if (!(condition)) printf("line %d: %s\n", __LINE__, #condition)
#define OK(call) EXPECT((call) == cudaSuccess)

#if CUDART_VERSION >= 13000
#define NO_EDGE_DATA nullptr,
#else
#define NO_EDGE_DATA
#endif

cudaStream_t stream;
int* cell;

__global__ void add(int* to, int amount) { *to += amount; }

int value() {
  int result = -1;
  OK(cudaMemcpyAsync(&result, cell, sizeof result, cudaMemcpyDeviceToHost, stream));
  OK(cudaStreamSynchronize(stream));
  return result;
}

int value_after(cudaGraphExec_t executable) {
  OK(cudaGraphLaunch(executable, stream));
  return value();
}

void explicit_graph() {
  cudaGraph_t graph, outer, clone;
  cudaGraphNode_t fill, kernel, host, child, from[2], to[2];
  cudaGraphExec_t executable;
  int amount = 3, calls = 0;
  void* arguments[] = {&cell, &amount};
  cudaKernelNodeParams launch{(void*)add, 1, 1, 0, arguments};
  cudaMemsetParams pattern{cell, 0, 0x0102, 2, 2, 1};
  cudaHostNodeParams callback{[](void* count) { ++*(int*)count; }, &calls};
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch));
  OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &pattern));
  OK(cudaGraphAddHostNode(&host, graph, &kernel, 1, &callback));
  OK(cudaGraphAddDependencies(graph, &fill, &kernel, NO_EDGE_DATA 1));
  size_t edges = 2;
  OK(cudaGraphGetEdges(graph, from, to, NO_EDGE_DATA & edges));
  EXPECT(edges == 2 && (from[0] == fill ? to[0] : to[1]) == kernel);
  amount = 10;
  OK(cudaGraphInstantiate(&executable, graph, 0));
  EXPECT(value_after(executable) == 0x01020105 && calls == 1);
  OK(cudaGraphExecKernelNodeSetParams(executable, kernel, &launch));
  EXPECT(value_after(executable) == 0x0102010c);
  OK(cudaGraphKernelNodeGetParams(kernel, &launch));
  EXPECT(*(int*)launch.kernelParams[1] == 3);
  OK(cudaGraphNodeSetEnabled(executable, kernel, 0));
  EXPECT(value_after(executable) == 0x01020102);

  OK(cudaGraphClone(&clone, graph));
  OK(cudaGraphCreate(&outer, 0));
  OK(cudaGraphAddChildGraphNode(&child, outer, nullptr, 0, clone));
  cudaGraphNodeParams any{cudaGraphNodeTypeKernel};
  any.kernel.func = (void*)add;
  any.kernel.gridDim.x = any.kernel.gridDim.y = any.kernel.gridDim.z = 1;
  any.kernel.blockDim = any.kernel.gridDim;
  any.kernel.kernelParams = arguments;
  OK(cudaGraphAddNode(&kernel, outer, &child, NO_EDGE_DATA 1, &any));
  OK(cudaGraphInstantiate(&executable, outer, 0));
  EXPECT(value_after(executable) == 0x0102010f);
}

cudaGraph_t capture_sum(int amount, int launches) {
  cudaGraph_t graph;
  int* scratch;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  if (launches == 2) OK(cudaMallocAsync(&scratch, 4, stream));
  int* const sum = launches == 2 ? scratch : cell;
  OK(cudaMemsetAsync(sum, 0, 4, stream));
  for (int i = 0; i < launches; i++) add<<<1, 1, 0, stream>>>(sum, amount);
  if (launches == 2) OK(cudaMemcpyAsync(cell, sum, 4, cudaMemcpyDeviceToDevice, stream));
  if (launches == 2) OK(cudaFreeAsync(scratch, stream));
  OK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

void captures() {
  cudaGraphExec_t executable;
  cudaGraphExecUpdateResultInfo result;
  OK(cudaGraphInstantiate(&executable, capture_sum(4, 2), 0));
  EXPECT(value_after(executable) == 8 && value_after(executable) == 8);
  OK(cudaGraphInstantiate(&executable, capture_sum(4, 1), 0));
  OK(cudaGraphExecUpdate(executable, capture_sum(5, 1), &result));
  EXPECT(value_after(executable) == 5);
  EXPECT(cudaGraphExecUpdate(executable, capture_sum(5, 3), &result) == cudaErrorGraphExecUpdateFailure);

  cudaGraph_t graph;
  cudaStream_t other;
  cudaEvent_t fork;
  void* memory;
  OK(cudaStreamCreate(&other));
  OK(cudaEventCreate(&fork));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaEventRecord(fork, stream));
  OK(cudaStreamWaitEvent(other, fork));
  add<<<1, 1, 0, other>>>(cell, 1);
  EXPECT(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureUnjoined);
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT(cudaStreamSynchronize(stream) == cudaErrorStreamCaptureUnsupported);
  EXPECT(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated);
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT(cudaMalloc(&memory, 4) == cudaErrorStreamCaptureUnsupported);
  EXPECT(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated);
  cudaGetLastError();
}

#if CUDART_VERSION >= 12040
__global__ void count_to(int* count, int limit, cudaGraphConditionalHandle goes_on) {
  cudaGraphSetConditional(goes_on, ++*count < limit);
}

void loop() {
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t executable;
  cudaGraphNodeParams loop{cudaGraphNodeTypeConditional};
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  OK(cudaGraphAddNode(&node, graph, nullptr, NO_EDGE_DATA 0, &loop));
  OK(cudaStreamBeginCaptureToGraph(stream, loop.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                   cudaStreamCaptureModeGlobal));
  count_to<<<1, 1, 0, stream>>>(cell, 9, loop.conditional.handle);
  OK(cudaStreamEndCapture(stream, nullptr));
  OK(cudaGraphInstantiate(&executable, graph, 0));
  OK(cudaMemsetAsync(cell, 0, 4, stream));
  EXPECT(value_after(executable) == 9 && value_after(executable) == 10);
}
#else
void loop() {}
#endif

__global__ void grab(int* got, size_t size) {
  void* block = malloc(size);
  *got = block != nullptr;
  free(block);
}

__global__ void fetch(int* to, cudaTextureObject_t texture, cudaSurfaceObject_t surface) {
  *to = tex2D<short>(texture, 7, 1) * 10 + tex2D<short>(texture, 1, 0);
  surf2Dwrite<short>(9, surface, 4, 0);
}

void memory() {
  grab<<<1, 1, 0, stream>>>(cell, 12 << 20);
  EXPECT(value() == 1);
  grab<<<1, 1, 0, stream>>>(cell, 200 << 20);
  EXPECT(value() == 0);

  cudaMemPool_t pool;
  cudaMemPoolProps kind{cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
  void* block;
  unsigned long long used;
  OK(cudaMemPoolCreate(&pool, &kind));
  OK(cudaMallocFromPoolAsync(&block, 4096, pool, stream));
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
  EXPECT(used == 4096);
  OK(cudaFreeAsync(block, stream));

  int* managed;
  OK(cudaMallocManaged(&managed, 4));
#if CUDART_VERSION >= 13000
  OK(cudaMemPrefetchAsync(managed, 4, {cudaMemLocationTypeDevice, 0}, 0, stream));
#else
  OK(cudaMemPrefetchAsync(managed, 4, 0, stream));
#endif

  cudaArray_t array;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<short>();
  short in[2][3] = {{1, 2, 3}, {4, 5, 6}}, out[2] = {};
  OK(cudaMallocArray(&array, &format, 3, 2, cudaArraySurfaceLoadStore));
  OK(cudaMemcpy2DToArray(array, 0, 0, in, 6, 6, 2, cudaMemcpyHostToDevice));
  cudaResourceDesc resource{cudaResourceTypeArray};
  resource.res.array.array = array;
  const cudaTextureDesc sampling{{cudaAddressModeClamp, cudaAddressModeClamp}};
  cudaTextureObject_t texture;
  cudaSurfaceObject_t surface;
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  OK(cudaCreateSurfaceObject(&surface, &resource));
  fetch<<<1, 1, 0, stream>>>(cell, texture, surface);
  EXPECT(value() == 62);
  OK(cudaDestroyTextureObject(texture));
  OK(cudaMemcpy2DFromArray(out, 2, array, 4, 0, 2, 2, cudaMemcpyDeviceToHost));
  EXPECT(out[0] == 9 && out[1] == 6);
  OK(cudaFreeArray(array));
}

int attribute(cudaDeviceAttr which) {
  int result = -1;
  cudaDeviceGetAttribute(&result, which, 0);
  return result;
}

void layouts() {
  struct {
    cudaPointerAttributes pointer;
    int after_pointer = 7;
    cudaDeviceProp device;
    int after_device = 7;
  } s;
  OK(cudaPointerGetAttributes(&s.pointer, cell));
  OK(cudaGetDeviceProperties(&s.device, 0));
  EXPECT(s.after_pointer == 7 && s.after_device == 7);
  EXPECT(s.pointer.type == cudaMemoryTypeDevice && s.pointer.devicePointer == cell);
  EXPECT(s.device.warpSize == 32 && s.device.major == 9 && s.device.maxTexture3D[2] == 16384);
  EXPECT(s.device.multiProcessorCount == attribute(cudaDevAttrMultiProcessorCount));
  EXPECT(s.device.surfaceAlignment == 512 && s.device.concurrentManagedAccess == 1 && s.device.clusterLaunch == 1);
  EXPECT(s.device.sharedMemPerBlockOptin == 227 << 10 && s.device.reservedSharedMemPerBlock == 1024);
  int version;
  OK(cudaRuntimeGetVersion(&version));
  EXPECT(version / 1000 == CUDART_VERSION / 1000);
  add<<<1, 2048>>>(cell, 1);
  EXPECT(cudaGetLastError() == (CUDART_VERSION < 13000 ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue));
}

__global__ void cluster_size(int* to) {
  if (blockIdx.x == 3) asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(*to));
}

void hopper() {
  void* found = nullptr;
  cudaDriverEntryPointQueryResult result;
#if CUDART_VERSION >= 12050
  OK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &found, 12000, cudaEnableDefault, &result));
#else
  OK(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &found, cudaEnableDefault, &result));
#endif
  const auto encode = [&](cuuint64_t stride, cuuint32_t width) {
    alignas(64) CUtensorMap map;
    const cuuint64_t sizes[] = {16, 4};
    const cuuint32_t box[] = {width, 2}, steps[] = {1, 1};
    return ((decltype(&cuTensorMapEncodeTiled))found)(
        &map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, cell, sizes, &stride, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
        CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  };
  EXPECT(encode(64, 8) == CUDA_SUCCESS);
  EXPECT(encode(72, 8) == CUDA_ERROR_INVALID_VALUE && encode(64, 16) == CUDA_ERROR_INVALID_VALUE);

  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t even{4, 1, 0, stream, &cluster, 1}, uneven{3, 1, 0, stream, &cluster, 1};
  OK(cudaLaunchKernelEx(&even, cluster_size, cell));
  EXPECT(value() == 2);
  EXPECT(cudaLaunchKernelEx(&uneven, add, cell, 1) == cudaErrorInvalidClusterSize);
}

int main() {
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  OK(cudaStreamCreate(&stream));
  OK(cudaMalloc(&cell, 256));
  explicit_graph();
  captures();
  loop();
  memory();
  layouts();
  hopper();
  puts("done");
}
