#pragma once

#include <any>
#include <functional>

#include "emulator/runtime/runtime.h"

namespace cushrink::runtime {

// What a stream or a node of a graph is asked to do. It holds copies of its arguments, and can run many times.
struct Work {
  cudaError_t error = cudaSuccess;  // Why the arguments are refused.
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  std::function<void(Runtime&)> run;
  std::any parameters;  // CUDA's struct for this type of node.
};

struct KernelCall {
  cudaKernelNodeParams parameters;
  std::optional<emulator::Dim3> cluster;
  bool is_cooperative = false;
  bool is_counted = true;  // As a launch of its own, like the recorder. New arguments for a node are not.
};

Work kernel_work(Runtime& runtime, const KernelCall& call);
// Work for a graph outlives the call, and so must the host's memory.
Work copy_work(Runtime& runtime, const cudaMemcpy3DParms& box, bool for_graph);
Work fill_work(Runtime& runtime, const cudaMemsetParams& fill);
Work host_work(const cudaHostNodeParams& function);
// Nothing may use stream-ordered memory before its allocation, or unless it is done before its release.
Work allocation_work(Runtime& runtime, void* pointer);
Work release_work(Runtime& runtime, void* pointer, bool for_graph);

cudaMemcpy3DParms flat_box(void* to, const void* from, std::size_t size, cudaMemcpyKind kind);

// Where <<<>>> stood. The stub that nvcc makes would name the kernel's own line instead.
HostStack& chevrons_caller();

}  // namespace cushrink::runtime
