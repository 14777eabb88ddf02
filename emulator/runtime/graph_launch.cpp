// Executable graphs. Each branch is a strand of its own, so nodes that no path of edges orders can race.

#include <algorithm>
#include <map>

#include "emulator/runtime/exports.h"
#include "emulator/runtime/graph.h"
#include "emulator/runtime/protocol.h"
#include "emulator/runtime/streams.h"

using namespace cushrink;
using namespace cushrink::runtime;

struct CUgraphExec_st {
  std::unique_ptr<CUgraph_st> graph;
  std::vector<Strand> strands;
  Clock finished;  // Its launches follow each other, whatever their streams.
};

cudaGraphNode_t runtime::find_copy(cudaGraphExec_t executable, const CUgraphNode_st* original) {
  return executable && original ? find_copy(*executable->graph, original) : nullptr;
}

namespace {

using Defaults = decltype(CUgraph_st::defaults);

void collect_defaults(const CUgraph_st& graph, Defaults& defaults) {
  defaults.insert(defaults.end(), graph.defaults.begin(), graph.defaults.end());
  for (const auto& node : graph.nodes) {
    for (const auto& body : node->bodies) collect_defaults(*body, defaults);
  }
}

// The device decides what a conditional node does, so all of it is one piece of work.
void run_whole(Runtime& runtime, const CUgraphNode_st& node) {
  const auto run_body = [&](std::size_t index) {
    if (index >= node.bodies.size()) return;
    for (const auto& inner : node.bodies[index]->nodes) run_whole(runtime, *inner);
  };
  if (!node.is_enabled || runtime.fault != cudaSuccess) return;
  if (node.work.run) return node.work.run(runtime);
  if (node.work.type != conditional_node) return run_body(0);
  const unsigned& value = runtime.conditions[node.condition];
  if (!node.loops) return run_body(node.is_switch ? value : value == 0);
  while (value != 0) {
    run_body(0);
    // The kernel that would end the loop may no longer run.
    if (runtime.fault != cudaSuccess || runtime.skim.has_cut()) return;
  }
}

class GraphLaunch {
 public:
  GraphLaunch(Runtime& runtime, CUgraphExec_st& executable) : runtime_(runtime), executable_(executable) {}

  // Returns a clock that covers the whole graph.
  Clock submit(const CUgraph_st& graph, const Clock& start) {
    static const bool serial = protocol::number_setting(protocol::serial_variable, 0) != 0;
    std::map<const CUgraphNode_st*, Branch> branches;
    Clock end = start;
    for (const auto& node : graph.nodes) {
      Branch branch{0, serial ? end : start};
      for (const CUgraphNode_st* earlier : node->after) {
        branch.clock.join(branches[earlier].clock);
        if (branch.strand == 0) branch.strand = std::exchange(branches[earlier].strand, 0);
      }
      if (branch.strand == 0) branch.strand = next_strand();
      submit(*node, branch);
      end.join(branch.clock);
      branches[node.get()] = std::move(branch);
    }
    return end;
  }

 private:
  struct Branch {
    Strand strand = 0;  // 0 once a later node has continued it.
    Clock clock;
  };

  Strand next_strand() {
    if (used_strands_ == executable_.strands.size()) executable_.strands.push_back(runtime_.order.new_strand());
    return executable_.strands[used_strands_++];
  }

  void submit(const CUgraphNode_st& node, Branch& branch) {
    if (node.work.type == cudaGraphNodeTypeGraph) {
      branch.clock = submit(*node.bodies.front(), branch.clock);
    } else if (node.work.type == cudaGraphNodeTypeWaitEvent) {
      branch.clock.join(node.event->clock);
    } else if (node.work.type == cudaGraphNodeTypeEventRecord) {
      *node.event = {{branch.clock}, std::chrono::steady_clock::now()};
    } else {
      runtime_.submit(branch.strand, branch.clock, [node](Runtime& runtime) { run_whole(runtime, node); });
    }
  }

  Runtime& runtime_;
  CUgraphExec_st& executable_;
  std::size_t used_strands_ = 0;
};

cudaGraphExecUpdateResult compare_shapes(const CUgraph_st& old, const CUgraph_st& fresh) {
  if (old.nodes.size() != fresh.nodes.size()) return cudaGraphExecUpdateErrorTopologyChanged;
  std::map<cudaGraphNode_t, cudaGraphNode_t> partners;
  for (std::size_t i = 0; i < old.nodes.size(); ++i) {
    partners[old.nodes[i].get()] = fresh.nodes[i].get();
    if (old.nodes[i]->work.type != fresh.nodes[i]->work.type) return cudaGraphExecUpdateErrorNodeTypeChanged;
    if (!std::ranges::equal(old.nodes[i]->after, fresh.nodes[i]->after, {}, [&](auto* node) { return partners[node]; }))
      return cudaGraphExecUpdateErrorTopologyChanged;
  }
  return cudaGraphExecUpdateSuccess;
}

}  // namespace

extern "C" {

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long) {
  auto copy = executable && graph ? sorted_copy(*graph) : nullptr;
  return copy ? answer(executable, new CUgraphExec_st{std::move(copy)}) : fail(cudaErrorInvalidValue);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* how) {
  if (!how) return fail(cudaErrorInvalidValue);
  const cudaError_t error = cudaGraphInstantiate(executable, graph, how->flags);
  how->errNode_out = nullptr;
  how->result_out = error == cudaSuccess ? cudaGraphInstantiateSuccess : cudaGraphInstantiateError;
  return error;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  if (!executable) return fail(cudaErrorInvalidValue);
  delete executable;
  return cudaSuccess;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* info) {
  auto fresh = executable && graph && info ? sorted_copy(*graph) : nullptr;
  if (!fresh) return fail(cudaErrorInvalidValue);
  const auto& old_nodes = executable->graph->nodes;
  *info = {compare_shapes(*executable->graph, *fresh), nullptr, nullptr};
  if (info->result != cudaGraphExecUpdateSuccess) return fail(cudaErrorGraphExecUpdateFailure);
  for (std::size_t i = 0; i < old_nodes.size(); ++i) {
    fresh->nodes[i]->original = old_nodes[i]->original;
    fresh->nodes[i]->is_enabled = old_nodes[i]->is_enabled;
  }
  executable->graph = std::move(fresh);
  return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t) {
  return executable ? cudaSuccess : fail(cudaErrorInvalidValue);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t handle) {
  return call_with_stream(handle, [&](Runtime& runtime, CUstream_st& stream) {
    if (!executable) return cudaErrorInvalidValue;
    if (stream.is_captured()) return spoil(*stream.capture, cudaErrorStreamCaptureUnsupported);
    Defaults defaults;
    collect_defaults(*executable->graph, defaults);
    stream.clock.join(executable->finished);
    const auto reset = [defaults](Runtime& later) {
      for (const auto& [condition, value] : defaults) later.conditions[condition] = value;
    };
    if (const cudaError_t error = enqueue(runtime, stream, {.run = reset})) return error;
    stream.clock = executable->finished = GraphLaunch(runtime, *executable).submit(*executable->graph, stream.clock);
    // As on a device, a fault in the graph is the error of the next call that waits.
    enqueue(runtime, stream, {});
    return cudaSuccess;
  });
}
}

CUSHRINK_PER_THREAD(cudaGraphInstantiateWithParams, _ptsz, 3)
CUSHRINK_PER_THREAD(cudaGraphUpload, _ptsz, 2)
CUSHRINK_PER_THREAD(cudaGraphLaunch, _ptsz, 2)
