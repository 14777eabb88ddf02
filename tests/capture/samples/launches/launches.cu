// Starts a kernel in each of the ways that only a GPU has.
#include <cooperative_groups.h>

#include <cstdio>

__constant__ int factor;

__global__ void in_graph(int *x) { x[threadIdx.x] += 1; }
__global__ void later_in_graph(int *x) { x[threadIdx.x] *= factor; }

__global__ void cooperative(int *x) {
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 0) x[threadIdx.x] += 10;
}

__global__ void in_cluster(int *x) {
  if (blockIdx.x == 0) x[threadIdx.x] += 100;
}

__global__ void crashes(int *x, long offset) { x[offset] = 0; }

int main(int count, char **) {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  int *x, three = 3, result = 0;
  cudaMemcpyToSymbol(factor, &three, sizeof three);
  cudaMallocAsync(&x, 128, stream);
  cudaMemsetAsync(x, 0, 128, stream);

  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  in_graph<<<1, 32, 0, stream>>>(x);
  later_in_graph<<<1, 32, 0, stream>>>(x);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph);
  for (int i = 0; i < 2; i++) cudaGraphLaunch(executable, stream);

  void *arguments[] = {&x};
  cudaLaunchCooperativeKernel((void *)cooperative, 2, 32, arguments, 0, stream);

  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t config{4, 32, 0, stream, &cluster, 1};
  cudaLaunchKernelEx(&config, in_cluster, x);

  for (int i = 1; i <= 5 && count > 1; i++) crashes<<<1, 1, 0, stream>>>(x, i == 5 ? 1L << 40 : 1);
  cudaMemcpyAsync(&result, x, sizeof result, cudaMemcpyDeviceToHost, stream);
  const cudaError_t error = cudaStreamSynchronize(stream);
  printf("%d\n", result);
  return error != cudaSuccess;
}
