#include "oracle/capture/library/graphs.h"

#include <set>
#include <utility>

#include "oracle/capture/library/connection.h"
#include "oracle/capture/library/driver.h"
#include "oracle/capture/library/gpu_kernel.h"

namespace cushrink::capture {
namespace {

using Nodes = std::vector<CUgraphNode>;

// A copy of each graph that is yet to be launched. The application may destroy its own.
auto& graphs = *new std::map<CUgraphExec, CUgraph>;

struct KernelNode {
  std::shared_ptr<GpuKernel> kernel;  // Null for any other node, and for a kernel that is not watched.
  Configuration configuration;
  Arguments arguments;
};

KernelNode kernel_at(CUgraphNode node) {
  CUgraphNodeType type{};
  CUDA_KERNEL_NODE_PARAMS launch{};
  DRIVER(cuGraphNodeGetType)(node, &type);
  if (type != CU_GRAPH_NODE_TYPE_KERNEL || DRIVER(cuGraphKernelNodeGetParams)(node, &launch) != CUDA_SUCCESS) return {};
  CUlaunchAttributeValue cluster{};
  CUlaunchAttributeValue cooperative{};
  DRIVER(cuGraphKernelNodeGetAttribute)(node, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, &cluster);
  DRIVER(cuGraphKernelNodeGetAttribute)(node, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &cooperative);
  const auto [x, y, z] = cluster.clusterDim;
  return {GpuKernel::find(launch.func != nullptr ? launch.func : reinterpret_cast<CUfunction>(launch.kern)),
          {.grid = {launch.gridDimX, launch.gridDimY, launch.gridDimZ},
           .block = {launch.blockDimX, launch.blockDimY, launch.blockDimZ},
           .cluster = {std::max(x, 1U), std::max(y, 1U), std::max(z, 1U)},
           .dynamic_shared_bytes = launch.sharedMemBytes,
           .cooperative = cooperative.cooperative != 0},
          {launch.kernelParams, launch.extra}};
}

// Each node after those that it depends on.
Nodes in_order(CUgraph graph) {
  using GetEdges = CUresult(CUgraph, CUgraphNode*, CUgraphNode*, CUgraphEdgeData*, std::size_t*);
  static const DriverCall<GetEdges> get_edges{driver_function("cuGraphGetEdges_v2")};
  std::size_t count = 0;
  DRIVER(cuGraphGetNodes)(graph, nullptr, &count);
  Nodes nodes(count);
  DRIVER(cuGraphGetNodes)(graph, nodes.data(), &count);
  get_edges(graph, nullptr, nullptr, nullptr, &count);
  Nodes from(count);
  Nodes to(count);
  std::vector<CUgraphEdgeData> kinds(count);
  if (count > 0 && get_edges(graph, from.data(), to.data(), kinds.data(), &count) != CUDA_SUCCESS) return {};
  std::map<CUgraphNode, Nodes> followers;
  std::map<CUgraphNode, int> waiting;
  for (std::size_t i = 0; i < count; i++) {
    followers[from[i]].push_back(to[i]);
    waiting[to[i]]++;
  }
  std::erase_if(nodes, [&](CUgraphNode node) { return waiting[node] > 0; });
  for (std::size_t i = 0; i < nodes.size(); i++) {
    for (CUgraphNode follower : followers[nodes[i]]) {
      if (--waiting[follower] == 0) nodes.push_back(follower);
    }
  }
  return nodes;
}

// The graph of only the nodes from `begin` up to `end`. No path between two of them leaves that range.
CUgraphExec piece_of(CUgraph graph, const Nodes& nodes, std::size_t begin, std::size_t end) {
  CUgraph copy = nullptr;
  if (DRIVER(cuGraphClone)(&copy, graph) != CUDA_SUCCESS) return nullptr;
  bool whole = true;
  for (std::size_t i = 0; i < nodes.size() && whole; i++) {
    CUgraphNode node = nullptr;
    if (i >= begin && i < end) continue;
    whole = DRIVER(cuGraphNodeFindInClone)(&node, nodes[i], copy) == CUDA_SUCCESS &&
            DRIVER(cuGraphDestroyNode)(node) == CUDA_SUCCESS;
  }
  CUgraphExec piece = nullptr;
  if (whole) DRIVER(cuGraphInstantiateWithFlags)(&piece, copy, 0);
  DRIVER(cuGraphDestroy)(copy);
  return piece;
}

CUgraphExec record_graph(CUgraph graph, CUgraphExec executable, CUstream stream) {
  const Nodes nodes = in_order(graph);
  std::vector<KernelNode> stops;
  std::vector<CUgraphExec> pieces;  // One before each stop, and one after the last.
  std::set<const GpuKernel*> seen;
  std::size_t begin = 0;
  for (std::size_t i = 0; i < nodes.size(); i++) {
    KernelNode node = kernel_at(nodes[i]);
    if (!node.kernel || !seen.insert(node.kernel.get()).second) continue;
    if (!node.kernel->watched().count(node.configuration)) continue;
    stops.push_back(std::move(node));
    pieces.push_back(piece_of(graph, nodes, std::exchange(begin, i), i));
  }
  if (stops.empty()) return executable;
  pieces.push_back(piece_of(graph, nodes, begin, nodes.size()));
  const bool ready = std::ranges::count(pieces, nullptr) == 0;
  for (std::size_t i = 0; i < stops.size(); i++) {
    if (ready) DRIVER(cuGraphLaunch)(pieces[i], stream);
    if (ready) stops[i].kernel->record(stops[i].configuration, stops[i].arguments, stream);
    if (pieces[i] != nullptr) DRIVER(cuGraphExecDestroy)(pieces[i]);
  }
  if (!ready) tell(Trouble{"A graph could not be taken apart, so its launches were not recorded."});
  return ready ? pieces.back() : executable;
}

}  // namespace

void note_graph(CUgraphExec executable, CUgraph graph) {
  CUgraph copy = nullptr;
  if (DRIVER(cuGraphClone)(&copy, graph) == CUDA_SUCCESS) {
    graphs[executable] = copy;
  } else {
    tell(Trouble{
        "A graph that allocates memory or has conditions cannot be copied, so its launches were not recorded."});
  }
}

void forget_graph(CUgraphExec executable) {
  if (const auto entry = graphs.extract(executable)) DRIVER(cuGraphDestroy)(entry.mapped());
}

CUgraphExec launch_in_pieces(CUgraphExec executable, CUstream stream) {
  if (!graphs.contains(executable)) return executable;
  CUgraphExec rest = record_graph(graphs.at(executable), executable, stream);
  forget_graph(executable);
  return rest;
}

}  // namespace cushrink::capture
