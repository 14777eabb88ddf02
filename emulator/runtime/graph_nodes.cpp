// Makes the nodes of graphs, and reads and changes their arguments.

#include <algorithm>

#include "emulator/runtime/exports.h"
#include "emulator/runtime/graph.h"
#include "emulator/runtime/program.h"

using namespace cushrink;
using namespace cushrink::runtime;

namespace {

using Node = cudaGraphNode_t;

// cudaConditionalNodeParams, which CUDA 12.2's headers lack.
struct Conditional {
  enum Type { if_else, loop, choice };

  std::uint64_t condition;
  Type type;
  unsigned size;
  cudaGraph_t* bodies;
};

// The first parameters of every function that adds a node.
struct Place {
  Node* result;
  cudaGraph_t graph;
  const Node* after;
  std::size_t count;
};

Work work_of(Runtime& runtime, const cudaKernelNodeParams& kernel) { return kernel_work(runtime, {kernel}); }
Work work_of(Runtime& runtime, const cudaMemcpy3DParms& box) { return copy_work(runtime, box, true); }
Work work_of(Runtime& runtime, const cudaMemsetParams& fill) { return fill_work(runtime, fill); }
Work work_of(Runtime&, const cudaHostNodeParams& function) { return host_work(function); }

cudaError_t add(const Place& place, Work work) {
  const auto is_foreign = [&](const CUgraphNode_st* node) { return !node || node->graph != place.graph; };
  if (!place.result || !place.graph || (place.count != 0 && !place.after) ||
      std::ranges::any_of(Nodes(place.after, place.count), is_foreign))
    return fail(cudaErrorInvalidValue);
  if (work.error != cudaSuccess) return fail(work.error);
  return answer(place.result, &add_node(*place.graph, {place.after, place.count}, std::move(work)));
}

template <typename Parameters>
cudaError_t add_with(Node* result, cudaGraph_t graph, const Node* after, std::size_t count,
                     const Parameters* parameters) {
  return call([&](Runtime& runtime) {
    return parameters ? add({result, graph, after, count}, work_of(runtime, *parameters)) : cudaErrorInvalidValue;
  });
}

template <typename Parameters>
cudaError_t get(Node node, Parameters* parameters) {
  const auto* const stored = node ? std::any_cast<Parameters>(&node->work.parameters) : nullptr;
  return stored ? answer(parameters, *stored) : fail(cudaErrorInvalidValue);
}

template <typename Parameters>
cudaError_t set(Node node, const Parameters* parameters) {
  return call([&](Runtime& runtime) {
    if (!node || !parameters || node->work.parameters.type() != typeid(Parameters)) return cudaErrorInvalidValue;
    Work work;
    if constexpr (std::is_same_v<Parameters, cudaKernelNodeParams>) {
      work = kernel_work(runtime, {.parameters = *parameters, .is_counted = false});
    } else {
      work = work_of(runtime, *parameters);
    }
    const cudaError_t error = work.error;
    if (error == cudaSuccess) node->work = std::move(work);
    return error;
  });
}

template <typename Parameters>
cudaError_t set_in(cudaGraphExec_t executable, Node node, const Parameters* parameters) {
  return set(find_copy(executable, node), parameters);
}

cudaError_t add_event(const Place& place, cudaGraphNodeType type, cudaEvent_t event) {
  const cudaError_t error = add(place, {event ? cudaSuccess : cudaErrorInvalidValue, type});
  if (error == cudaSuccess) (*place.result)->event = event;
  return error;
}

cudaError_t add_conditional(const Place& place, Conditional& conditional) {
  const bool is_valid = conditional.size != 0 && instance().conditions.contains(conditional.condition);
  if (const cudaError_t error = add(place, {is_valid ? cudaSuccess : cudaErrorInvalidValue, conditional_node}))
    return error;
  CUgraphNode_st& node = **place.result;
  node.condition = conditional.condition;
  node.loops = conditional.type == Conditional::loop;
  node.is_switch = conditional.type == Conditional::choice;
  std::vector<cudaGraph_t> handles(conditional.size);
  for (cudaGraph_t& handle : handles) handle = node.bodies.emplace_back(std::make_shared<CUgraph_st>()).get();
  conditional.bodies = node.work.parameters.emplace<std::vector<cudaGraph_t>>(std::move(handles)).data();
  return cudaSuccess;
}

// Each member of the union begins like the struct that the older function for its type takes.
cudaError_t add_any(Node* result, cudaGraph_t graph, const Node* after, const void*, std::size_t count,
                    cudaGraphNodeParams* node) {
  if (!node) return fail(cudaErrorInvalidValue);
  void* const member = static_cast<void*>(node->reserved1);
  const auto with =
      [&]<typename Parameters>(cudaError_t (&function)(Node*, cudaGraph_t, const Node*, std::size_t, Parameters*)) {
        return function(result, graph, after, count, static_cast<Parameters*>(member));
      };
  if (node->type == conditional_node)
    return call(
        [&](Runtime&) { return add_conditional({result, graph, after, count}, *static_cast<Conditional*>(member)); });
  switch (node->type) {
    case cudaGraphNodeTypeKernel:
      return with(cudaGraphAddKernelNode);
    case cudaGraphNodeTypeMemset:
      return with(cudaGraphAddMemsetNode);
    case cudaGraphNodeTypeHost:
      return with(cudaGraphAddHostNode);
    case cudaGraphNodeTypeMemAlloc:
      return with(cudaGraphAddMemAllocNode);
    case cudaGraphNodeTypeMemcpy:
      return cudaGraphAddMemcpyNode(result, graph, after, count, &node->memcpy.copyParams);
    case cudaGraphNodeTypeMemFree:
      return cudaGraphAddMemFreeNode(result, graph, after, count, node->free.dptr);
    case cudaGraphNodeTypeGraph:
      return cudaGraphAddChildGraphNode(result, graph, after, count, node->graph.graph);
    case cudaGraphNodeTypeEmpty:
      return cudaGraphAddEmptyNode(result, graph, after, count);
    case cudaGraphNodeTypeWaitEvent:
      return cudaGraphAddEventWaitNode(result, graph, after, count, node->eventWait.event);
    case cudaGraphNodeTypeEventRecord:
      return cudaGraphAddEventRecordNode(result, graph, after, count, node->eventRecord.event);
    default:
      needs_gpu("adds a node of type " + std::to_string(node->type) + " to a graph");
  }
}

cudaError_t either_add_any(Node* result, cudaGraph_t graph, const Node* after, Either a, Either b, Either c) {
  if (program::is_cuda_12())
    return add_any(result, graph, after, nullptr, a.as<std::size_t>(), b.as<cudaGraphNodeParams*>());
  return add_any(result, graph, after, nullptr, b.as<std::size_t>(), c.as<cudaGraphNodeParams*>());
}

cudaError_t create_condition(std::uint64_t* handle, cudaGraph_t graph, unsigned value, unsigned assigns_default) {
  return call([&](Runtime& runtime) {
    if (!handle || !graph) return cudaErrorInvalidValue;
    *handle = runtime.conditions.size() + 1;
    runtime.conditions[*handle] = 0;
    if (assigns_default != 0) graph->defaults.emplace_back(*handle, value);
    return cudaSuccess;
  });
}

}  // namespace

extern "C" {

cudaError_t cudaGraphAddKernelNode(Node* result, cudaGraph_t graph, const Node* after, std::size_t count,
                                   const cudaKernelNodeParams* parameters) {
  return add_with(result, graph, after, count, parameters);
}

cudaError_t cudaGraphAddMemcpyNode(Node* result, cudaGraph_t graph, const Node* after, std::size_t count,
                                   const cudaMemcpy3DParms* parameters) {
  return add_with(result, graph, after, count, parameters);
}

cudaError_t cudaGraphAddMemsetNode(Node* result, cudaGraph_t graph, const Node* after, std::size_t count,
                                   const cudaMemsetParams* parameters) {
  return add_with(result, graph, after, count, parameters);
}

cudaError_t cudaGraphAddHostNode(Node* result, cudaGraph_t graph, const Node* after, std::size_t count,
                                 const cudaHostNodeParams* parameters) {
  return add_with(result, graph, after, count, parameters);
}

cudaError_t cudaGraphAddEventRecordNode(Node* result, cudaGraph_t graph, const Node* after, std::size_t count,
                                        cudaEvent_t event) {
  return add_event({result, graph, after, count}, cudaGraphNodeTypeEventRecord, event);
}

cudaError_t cudaGraphAddEventWaitNode(Node* result, cudaGraph_t graph, const Node* after, std::size_t count,
                                      cudaEvent_t event) {
  return add_event({result, graph, after, count}, cudaGraphNodeTypeWaitEvent, event);
}

cudaError_t cudaGraphAddEmptyNode(Node* result, cudaGraph_t graph, const Node* after, std::size_t count) {
  return add({result, graph, after, count}, {});
}

cudaError_t cudaGraphAddChildGraphNode(Node* result, cudaGraph_t graph, const Node* after, std::size_t count,
                                       cudaGraph_t child) {
  auto copy = child ? sorted_copy(*child) : nullptr;
  const cudaError_t error =
      add({result, graph, after, count}, {copy ? cudaSuccess : cudaErrorInvalidValue, cudaGraphNodeTypeGraph});
  if (error == cudaSuccess) (*result)->bodies.push_back(std::move(copy));
  return error;
}

cudaError_t cudaGraphChildGraphNodeGetGraph(Node node, cudaGraph_t* child) {
  const bool has_child = node && node->work.type == cudaGraphNodeTypeGraph;
  return has_child ? answer(child, node->bodies.front().get()) : fail(cudaErrorInvalidValue);
}

cudaError_t cudaGraphAddMemcpyNode1D(Node* result, cudaGraph_t graph, const Node* after, std::size_t count, void* to,
                                     const void* from, std::size_t size, cudaMemcpyKind kind) {
  const cudaMemcpy3DParms box = flat_box(to, from, size, kind);
  return add_with(result, graph, after, count, &box);
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(Node node, void* to, const void* from, std::size_t size,
                                           cudaMemcpyKind kind) {
  const cudaMemcpy3DParms box = flat_box(to, from, size, kind);
  return set(node, &box);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, Node node, void* to, const void* from,
                                               std::size_t size, cudaMemcpyKind kind) {
  return cudaGraphMemcpyNodeSetParams1D(find_copy(executable, node), to, from, size, kind);
}

cudaError_t cudaGraphAddMemAllocNode(Node* result, cudaGraph_t graph, const Node* after, std::size_t count,
                                     cudaMemAllocNodeParams* memory) {
  return call([&](Runtime& runtime) {
    if (!memory) return cudaErrorInvalidValue;
    const cudaError_t error = runtime.allocate(&memory->dptr, memory->bytesize, {.of_graph = true});
    return error != cudaSuccess ? error : add({result, graph, after, count}, allocation_work(runtime, memory->dptr));
  });
}

cudaError_t cudaGraphAddMemFreeNode(Node* result, cudaGraph_t graph, const Node* after, std::size_t count,
                                    void* pointer) {
  return call(
      [&](Runtime& runtime) { return add({result, graph, after, count}, release_work(runtime, pointer, true)); });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, Node node, unsigned is_enabled) {
  CUgraphNode_st* const copy = find_copy(executable, node);
  return answer(copy ? &copy->is_enabled : nullptr, is_enabled != 0);
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, Node node, unsigned* is_enabled) {
  const CUgraphNode_st* const copy = find_copy(executable, node);
  return copy ? answer(is_enabled, copy->is_enabled) : fail(cudaErrorInvalidValue);
}
}

#define NODE_TYPE(Type, Parameters)                                   \
  CUSHRINK_EXPORT(cudaGraph##Type##NodeGetParams, get<Parameters>, 2) \
  CUSHRINK_EXPORT(cudaGraph##Type##NodeSetParams, set<Parameters>, 2) \
  CUSHRINK_EXPORT(cudaGraphExec##Type##NodeSetParams, set_in<Parameters>, 3)

NODE_TYPE(Kernel, cudaKernelNodeParams)
NODE_TYPE(Memcpy, cudaMemcpy3DParms)
NODE_TYPE(Memset, cudaMemsetParams)
NODE_TYPE(Host, cudaHostNodeParams)
CUSHRINK_EXPORT(cudaGraphAddNode, either_add_any, 6)
CUSHRINK_EXPORT(cudaGraphAddNode_v2, add_any, 6)
CUSHRINK_EXPORT(cudaGraphConditionalHandleCreate, create_condition, 4)
