#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <set>
#include <thread>
#include <vector>

#include "emulator/runtime/work.h"

namespace cushrink::runtime {

// The work of some streams on its way into a graph.
struct Capture {
  cudaGraph_t graph = nullptr;  // Null once it has ended.
  unsigned long long id = 0;
  cudaStream_t origin = nullptr;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  std::thread::id thread = std::this_thread::get_id();
  bool is_spoilt = false;
};

// A point in a stream.
struct Position {
  Clock clock;
  std::shared_ptr<Capture> capture;
  std::vector<cudaGraphNode_t> nodes;  // That the next captured work follows.

  bool is_captured() const { return capture && capture->graph; }
};

}  // namespace cushrink::runtime

struct CUstream_st : cushrink::runtime::Position {
  cushrink::runtime::Strand strand = 0;
  unsigned flags = 0;
  int priority = 0;
};

struct CUevent_st : cushrink::runtime::Position {
  std::optional<std::chrono::steady_clock::time_point> recorded;
};

namespace cushrink::runtime {

// All that exist, the built-in ones too.
std::set<cudaStream_t>& streams();

// The stream that a handle stands for. Null if there is none.
cudaStream_t resolve(Runtime& runtime, cudaStream_t handle);

template <typename Body>
cudaError_t call_with_stream(cudaStream_t handle, Body body) {
  return call([&](Runtime& runtime) {
    CUstream_st* const stream = resolve(runtime, handle);
    return stream ? body(runtime, *stream) : cudaErrorInvalidResourceHandle;
  });
}

// Appends the work to the stream, or to the graph that captures it.
cudaError_t enqueue(Runtime& runtime, CUstream_st& stream, Work work);
// The host waits for the stream.
cudaError_t wait_for(Runtime& runtime, CUstream_st& stream);

// A call that a capture cannot record spoils it. Each of these gives the error for that, or cudaSuccess.
cudaError_t spoil(Capture& capture, cudaError_t error);
cudaError_t refuse_device_wait();
cudaError_t refuse_unsafe_call();  // Such as cudaMalloc, unless the capture or the thread is relaxed.

}  // namespace cushrink::runtime
