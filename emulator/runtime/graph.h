#pragma once

#include <memory>
#include <span>
#include <vector>

#include "emulator/runtime/work.h"

struct CUgraphNode_st {
  cudaGraph_t graph = nullptr;
  std::vector<cudaGraphNode_t> after;
  cushrink::runtime::Work work;
  cudaEvent_t event = nullptr;                      // That it records or waits for.
  std::vector<std::shared_ptr<CUgraph_st>> bodies;  // A child graph, or those of a conditional node.
  std::uint64_t condition = 0;
  bool loops = false;
  bool is_switch = false;
  bool is_enabled = true;
  const CUgraphNode_st* original = nullptr;  // In a copy of a graph.
};

struct CUgraph_st {
  std::vector<std::unique_ptr<CUgraphNode_st>> nodes;
  std::vector<std::pair<std::uint64_t, unsigned>> defaults;  // Conditions, and what each launch first sets them to.
};

namespace cushrink::runtime {

// cudaGraphNodeTypeConditional, which CUDA 12.2's headers lack.
inline constexpr auto conditional_node = static_cast<cudaGraphNodeType>(13);

using Nodes = std::span<CUgraphNode_st* const>;

CUgraphNode_st& add_node(CUgraph_st& graph, Nodes after, Work work);
// Appends those that are not there yet.
void add_new(std::vector<cudaGraphNode_t>& nodes, Nodes more);

// A deep copy in which each node stands behind those that it follows. Null if there is a cycle.
std::unique_ptr<CUgraph_st> sorted_copy(const CUgraph_st& graph);
// The copy of a node, also within a child graph. Null if there is none.
cudaGraphNode_t find_copy(const CUgraph_st& copy, const CUgraphNode_st* original);
// The node of an executable graph that was made from this one.
cudaGraphNode_t find_copy(cudaGraphExec_t executable, const CUgraphNode_st* original);

}  // namespace cushrink::runtime
