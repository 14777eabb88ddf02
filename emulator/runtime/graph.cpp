// Graphs, and the edges between their nodes.

#include "emulator/runtime/graph.h"

#include <algorithm>
#include <map>
#include <set>

#include "emulator/runtime/exports.h"
#include "emulator/runtime/program.h"

namespace cushrink::runtime {

void add_new(std::vector<cudaGraphNode_t>& nodes, Nodes more) {
  for (CUgraphNode_st* const node : more) {
    if (std::ranges::find(nodes, node) == nodes.end()) nodes.push_back(node);
  }
}

CUgraphNode_st& add_node(CUgraph_st& graph, Nodes after, Work work) {
  return *graph.nodes.emplace_back(new CUgraphNode_st{&graph, {after.begin(), after.end()}, std::move(work)});
}

std::unique_ptr<CUgraph_st> sorted_copy(const CUgraph_st& graph) {
  auto copy = std::make_unique<CUgraph_st>();
  copy->defaults = graph.defaults;
  std::map<const CUgraphNode_st*, cudaGraphNode_t> copies;
  const auto is_copied = [&](const CUgraphNode_st* node) { return copies.contains(node); };
  // Nodes are usually made in order, so one round does it.
  while (copies.size() < graph.nodes.size()) {
    const std::size_t before = copies.size();
    for (const auto& node : graph.nodes) {
      if (is_copied(node.get()) || !std::ranges::all_of(node->after, is_copied)) continue;
      CUgraphNode_st& twin = *copy->nodes.emplace_back(std::make_unique<CUgraphNode_st>(*node));
      twin.graph = copy.get();
      twin.original = node.get();
      for (cudaGraphNode_t& earlier : twin.after) earlier = copies.at(earlier);
      for (auto& body : twin.bodies) body = sorted_copy(*body);
      if (std::ranges::count(twin.bodies, nullptr) != 0) return nullptr;
      copies[node.get()] = &twin;
    }
    if (copies.size() == before) return nullptr;
  }
  return copy;
}

cudaGraphNode_t find_copy(const CUgraph_st& copy, const CUgraphNode_st* original) {
  for (const auto& node : copy.nodes) {
    if (node->original == original) return node.get();
    for (const auto& body : node->bodies) {
      if (CUgraphNode_st* const found = find_copy(*body, original)) return found;
    }
  }
  return nullptr;
}

}  // namespace cushrink::runtime

using namespace cushrink;
using namespace cushrink::runtime;

namespace {

using List = std::vector<cudaGraphNode_t>;

// As CUDA lists things: without a place only their number, and otherwise as many as there is room for.
cudaError_t answer_list(const List& list, cudaGraphNode_t* place, std::size_t* count) {
  if (!count) return fail(cudaErrorInvalidValue);
  for (std::size_t i = 0; place && i < *count; ++i) place[i] = i < list.size() ? list[i] : nullptr;
  return answer(count, place ? std::min(*count, list.size()) : list.size());
}

template <typename Wanted>
cudaError_t list_nodes(cudaGraph_t graph, cudaGraphNode_t* place, std::size_t* count, Wanted wanted) {
  if (!graph) return fail(cudaErrorInvalidValue);
  List list;
  for (const auto& node : graph->nodes) {
    if (wanted(*node)) list.push_back(node.get());
  }
  return answer_list(list, place, count);
}

// Every edge is an ordinary one here, whose cudaGraphEdgeData is all zero.
cudaError_t clear_edge_data(cudaError_t error, std::uint64_t* data, const std::size_t* count) {
  if (error == cudaSuccess && data) std::fill_n(data, *count, 0);
  return error;
}

cudaError_t get_edges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, std::uint64_t* data,
                      std::size_t* count) {
  if (!graph || !count) return fail(cudaErrorInvalidValue);
  List starts;
  List ends;
  for (const auto& node : graph->nodes) {
    starts.insert(starts.end(), node->after.begin(), node->after.end());
    ends.resize(starts.size(), node.get());
  }
  std::size_t room = *count;
  answer_list(starts, from, &room);
  return clear_edge_data(answer_list(ends, to, count), data, count);
}

cudaError_t get_dependencies(cudaGraphNode_t node, cudaGraphNode_t* place, std::uint64_t* data, std::size_t* count) {
  return node ? clear_edge_data(answer_list(node->after, place, count), data, count) : fail(cudaErrorInvalidValue);
}

cudaError_t get_dependents(cudaGraphNode_t node, cudaGraphNode_t* place, std::uint64_t* data, std::size_t* count) {
  const auto follows = [&](const CUgraphNode_st& other) { return std::ranges::count(other.after, node) != 0; };
  return clear_edge_data(list_nodes(node ? node->graph : nullptr, place, count, follows), data, count);
}

template <bool adds>
cudaError_t change_edges(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to, const void*,
                         std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if (!from || !to || !from[i] || !to[i] || from[i]->graph != graph || to[i]->graph != graph ||
        (std::ranges::count(to[i]->after, from[i]) != 0) == adds)
      return fail(cudaErrorInvalidValue);
    if (std::erase(to[i]->after, from[i]) == 0) to[i]->after.push_back(from[i]);
  }
  return cudaSuccess;
}

constexpr auto& add_edges = change_edges<true>;
constexpr auto& remove_edges = change_edges<false>;

// CUDA 13 put the edges' data before the last parameter. CUDA 12 has that form too, with _v2 in its name.
template <auto& function, typename Data, typename Last, typename... First>
cudaError_t with_or_without_data(First... first, Either a, Either b) {
  return program::is_cuda_12() ? function(first..., nullptr, a.as<Last>())
                               : function(first..., a.as<Data>(), b.as<Last>());
}

using Node = cudaGraphNode_t;
constexpr auto& either_get_edges =
    with_or_without_data<get_edges, std::uint64_t*, std::size_t*, cudaGraph_t, Node*, Node*>;
constexpr auto& either_get_dependencies =
    with_or_without_data<get_dependencies, std::uint64_t*, std::size_t*, Node, Node*>;
constexpr auto& either_get_dependents = with_or_without_data<get_dependents, std::uint64_t*, std::size_t*, Node, Node*>;
constexpr auto& either_add_edges = with_or_without_data<add_edges, void*, std::size_t, cudaGraph_t, Node*, Node*>;
constexpr auto& either_remove_edges = with_or_without_data<remove_edges, void*, std::size_t, cudaGraph_t, Node*, Node*>;

}  // namespace

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return graph && flags == 0 ? answer(graph, new CUgraph_st) : fail(cudaErrorInvalidValue);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  if (!graph) return fail(cudaErrorInvalidValue);
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  auto copy = clone && graph ? sorted_copy(*graph) : nullptr;
  return copy ? answer(clone, copy.release()) : fail(cudaErrorInvalidValue);
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original, cudaGraph_t clone) {
  CUgraphNode_st* const found = clone && original ? find_copy(*clone, original) : nullptr;
  return found ? answer(node, found) : fail(cudaErrorInvalidValue);
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  if (!node) return fail(cudaErrorInvalidValue);
  auto& nodes = node->graph->nodes;
  for (const auto& other : nodes) std::erase(other->after, node);
  std::erase_if(nodes, [&](const auto& other) { return other.get() == node; });
  return cudaSuccess;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return node ? answer(type, node->work.type) : fail(cudaErrorInvalidValue);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
  return list_nodes(graph, nodes, count, [](const CUgraphNode_st&) { return true; });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
  return list_nodes(graph, nodes, count, [](const CUgraphNode_st& node) { return node.after.empty(); });
}
}

CUSHRINK_EXPORT(cudaGraphGetEdges, either_get_edges, 5)
CUSHRINK_EXPORT(cudaGraphGetEdges_v2, get_edges, 5)
CUSHRINK_EXPORT(cudaGraphNodeGetDependencies, either_get_dependencies, 4)
CUSHRINK_EXPORT(cudaGraphNodeGetDependencies_v2, get_dependencies, 4)
CUSHRINK_EXPORT(cudaGraphNodeGetDependentNodes, either_get_dependents, 4)
CUSHRINK_EXPORT(cudaGraphNodeGetDependentNodes_v2, get_dependents, 4)
CUSHRINK_EXPORT(cudaGraphAddDependencies, either_add_edges, 5)
CUSHRINK_EXPORT(cudaGraphAddDependencies_v2, add_edges, 5)
CUSHRINK_EXPORT(cudaGraphRemoveDependencies, either_remove_edges, 5)
CUSHRINK_EXPORT(cudaGraphRemoveDependencies_v2, remove_edges, 5)
