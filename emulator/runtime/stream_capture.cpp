// Records the work of streams in a graph.

#include <algorithm>
#include <ranges>
#include <utility>

#include "emulator/runtime/exports.h"
#include "emulator/runtime/graph.h"
#include "emulator/runtime/program.h"
#include "emulator/runtime/streams.h"

using namespace cushrink;
using namespace cushrink::runtime;

namespace {

thread_local cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

template <typename Forbids>
cudaError_t spoil_captures(Forbids forbids) {
  cudaError_t error = cudaSuccess;
  for (CUstream_st* const stream : streams()) {
    if (stream->is_captured() && forbids(*stream->capture))
      error = spoil(*stream->capture, cudaErrorStreamCaptureUnsupported);
  }
  return error;
}

// Whether the stream has waited for all the others that took part.
bool has_joined_all(const CUstream_st& origin) {
  std::set<cudaGraphNode_t> reached;
  for (std::vector<cudaGraphNode_t> open = origin.nodes; !open.empty();) {
    CUgraphNode_st* const node = open.back();
    open.pop_back();
    if (reached.insert(node).second) open.insert(open.end(), node->after.begin(), node->after.end());
  }
  return std::ranges::all_of(streams(), [&](const CUstream_st* stream) {
    return stream->capture != origin.capture ||
           std::ranges::all_of(stream->nodes, [&](cudaGraphNode_t node) { return reached.contains(node); });
  });
}

// Into a new graph if it is null.
cudaError_t begin_capture(cudaStream_t handle, cudaGraph_t graph, const cudaGraphNode_t* after, const void*,
                          std::size_t count, cudaStreamCaptureMode mode) {
  return call_with_stream(handle, [&](Runtime& runtime, CUstream_st& stream) {
    static unsigned long long captures = 0;
    if (&stream == resolve(runtime, cudaStreamLegacy)) return cudaErrorStreamCaptureUnsupported;
    if (stream.is_captured()) return cudaErrorIllegalState;
    stream.capture = std::make_shared<Capture>(Capture{graph ? graph : new CUgraph_st, ++captures, &stream, mode});
    stream.nodes.assign(after, after + count);
    return cudaSuccess;
  });
}

cudaError_t capture_info(cudaStream_t handle, cudaStreamCaptureStatus* status, unsigned long long* id,
                         cudaGraph_t* graph, const cudaGraphNode_t** nodes, const void** edges, std::size_t* count) {
  return call_with_stream(handle, [&](Runtime&, CUstream_st& stream) {
    if (!stream.is_captured()) return answer(status, cudaStreamCaptureStatusNone);
    if (stream.capture->is_spoilt) return answer(status, cudaStreamCaptureStatusInvalidated);
    if (id) *id = stream.capture->id;
    if (graph) *graph = stream.capture->graph;
    if (nodes) *nodes = stream.nodes.data();
    if (edges) *edges = nullptr;
    if (count) *count = stream.nodes.size();
    return answer(status, cudaStreamCaptureStatusActive);
  });
}

cudaError_t capture_info_without_edges(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                       cudaGraph_t* graph, const cudaGraphNode_t** nodes, std::size_t* count) {
  return capture_info(stream, status, id, graph, nodes, nullptr, count);
}

cudaError_t update_dependencies(cudaStream_t handle, cudaGraphNode_t* nodes, const void*, std::size_t count,
                                unsigned flags) {
  return call_with_stream(handle, [&](Runtime&, CUstream_st& stream) {
    if (!stream.is_captured()) return cudaErrorIllegalState;
    const std::vector<cudaGraphNode_t> given(nodes, nodes + count);  // They may be the stream's own.
    if (flags == cudaStreamSetCaptureDependencies) stream.nodes.clear();
    add_new(stream.nodes, given);
    return cudaSuccess;
  });
}

cudaError_t either_update_dependencies(cudaStream_t stream, cudaGraphNode_t* nodes, Either a, Either b, Either c) {
  if (program::is_cuda_12()) return update_dependencies(stream, nodes, nullptr, a.as<std::size_t>(), b.as<unsigned>());
  return update_dependencies(stream, nodes, nullptr, b.as<std::size_t>(), c.as<unsigned>());
}

}  // namespace

cudaError_t runtime::spoil(Capture& capture, cudaError_t error) {
  capture.is_spoilt = true;
  return error;
}

cudaError_t runtime::refuse_device_wait() {
  return spoil_captures([](const Capture&) { return true; });
}

cudaError_t runtime::refuse_unsafe_call() {
  return spoil_captures([](const Capture& capture) {
    if (thread_mode == cudaStreamCaptureModeRelaxed || capture.mode == cudaStreamCaptureModeRelaxed) return false;
    return capture.thread == std::this_thread::get_id() ||
           (thread_mode == cudaStreamCaptureModeGlobal && capture.mode == cudaStreamCaptureModeGlobal);
  });
}

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return begin_capture(stream, nullptr, nullptr, nullptr, 0, mode);
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  return call_with_stream(handle, [&](Runtime&, CUstream_st& stream) {
    if (!stream.is_captured()) return cudaErrorIllegalState;
    if (stream.capture->origin != &stream) return spoil(*stream.capture, cudaErrorStreamCaptureUnmatched);
    const cudaError_t error = stream.capture->is_spoilt ? cudaErrorStreamCaptureInvalidated
                              : has_joined_all(stream)  ? cudaSuccess
                                                        : cudaErrorStreamCaptureUnjoined;
    CUgraph_st* const captured = std::exchange(stream.capture->graph, nullptr);
    if (graph) *graph = error == cudaSuccess ? captured : nullptr;
    return error;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return capture_info(stream, status, nullptr, nullptr, nullptr, nullptr, nullptr);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return mode ? answer(mode, std::exchange(thread_mode, *mode)) : fail(cudaErrorInvalidValue);
}
}

CUSHRINK_PER_THREAD(cudaStreamBeginCapture, _ptsz, 2)
CUSHRINK_PER_THREAD(cudaStreamEndCapture, _ptsz, 2)
CUSHRINK_PER_THREAD(cudaStreamIsCapturing, _ptsz, 2)
CUSHRINK_EXPORT_BOTH(cudaStreamBeginCaptureToGraph, begin_capture, 6)
CUSHRINK_EXPORT_BOTH(cudaStreamGetCaptureInfo, capture_info, 7)
CUSHRINK_EXPORT_BOTH(cudaStreamGetCaptureInfo_v2, capture_info_without_edges, 6)
CUSHRINK_EXPORT_BOTH(cudaStreamGetCaptureInfo_v3, capture_info, 7)
CUSHRINK_EXPORT_BOTH(cudaStreamUpdateCaptureDependencies, either_update_dependencies, 5)
CUSHRINK_EXPORT_BOTH(cudaStreamUpdateCaptureDependencies_v2, update_dependencies, 5)
