// Streams and events, and the order that they give to work.

#include "emulator/runtime/streams.h"

#include <algorithm>

#include "emulator/runtime/exports.h"
#include "emulator/runtime/graph.h"

namespace cushrink::runtime {
namespace {

cudaStream_t new_stream(Runtime& runtime, unsigned flags, int priority) {
  return *streams().insert(new CUstream_st{{}, runtime.order.new_strand(), flags, priority}).first;
}

CUstream_st& legacy_stream(Runtime& runtime) {
  static CUstream_st* const stream = new_stream(runtime, 0, 0);
  return *stream;
}

// What the streams without cudaStreamNonBlocking have been given since the legacy stream last had work.
Clock& blocking_work() {
  static auto* const clock = new Clock;
  return *clock;
}

bool is_blocking(const CUstream_st& stream) { return (stream.flags & cudaStreamNonBlocking) == 0; }

// The legacy stream and the blocking streams wait for each other.
cudaError_t add_implicit_waits(Runtime& runtime, CUstream_st& stream) {
  if (&stream != &legacy_stream(runtime)) {
    if (is_blocking(stream)) stream.clock.join(legacy_stream(runtime).clock);
    return cudaSuccess;
  }
  for (CUstream_st* const other : streams()) {
    if (other->is_captured() && is_blocking(*other)) return spoil(*other->capture, cudaErrorStreamCaptureImplicit);
  }
  stream.clock.join(std::exchange(blocking_work(), {}));
  return cudaSuccess;
}

cudaError_t add_event_node(Runtime& runtime, CUstream_st& stream, cudaGraphNodeType type, cudaEvent_t event) {
  const cudaError_t error = enqueue(runtime, stream, {.type = type});
  if (error == cudaSuccess) stream.nodes.front()->event = event;
  return error;
}

}  // namespace

std::set<cudaStream_t>& streams() {
  static auto* const all = new std::set<cudaStream_t>;
  return *all;
}

cudaStream_t resolve(Runtime& runtime, cudaStream_t handle) {
  if (!handle) handle = PerThreadCall::is_under_way() ? cudaStreamPerThread : cudaStreamLegacy;
  if (handle == cudaStreamLegacy) return &legacy_stream(runtime);
  if (handle != cudaStreamPerThread) return streams().contains(handle) ? handle : nullptr;
  thread_local CUstream_st* const own = new_stream(runtime, 0, 0);
  return own;
}

cudaError_t enqueue(Runtime& runtime, CUstream_st& stream, Work work) {
  if (runtime.fault != cudaSuccess) return runtime.fault;
  if (work.error != cudaSuccess) return work.error;
  if (stream.is_captured()) {
    if (stream.capture->is_spoilt) return cudaErrorStreamCaptureInvalidated;
    stream.nodes = {&add_node(*stream.capture->graph, stream.nodes, std::move(work))};
    return cudaSuccess;
  }
  if (const cudaError_t error = add_implicit_waits(runtime, stream)) return error;
  runtime.submit(stream.strand, stream.clock, std::move(work.run));
  if (is_blocking(stream)) blocking_work().join(stream.clock);
  return cudaSuccess;
}

cudaError_t wait_for(Runtime& runtime, CUstream_st& stream) {
  if (stream.is_captured()) return spoil(*stream.capture, cudaErrorStreamCaptureUnsupported);
  const cudaError_t error = add_implicit_waits(runtime, stream);
  return error != cudaSuccess ? error : runtime.wait_for(stream.clock);
}

// A host function may tell any thread that it has run, in ways that we do not see. So it counts as a wait of the host.
Work host_work(const cudaHostNodeParams& function) {
  return {.error = function.fn ? cudaSuccess : cudaErrorInvalidValue,
          .type = cudaGraphNodeTypeHost,
          .run =
              [function](Runtime& runtime) {
                runtime.wait_for(runtime.order.running().after);
                function.fn(function.userData);
              },
          .parameters = function};
}

}  // namespace cushrink::runtime

using namespace cushrink::runtime;

extern "C" {

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return call([&](Runtime& runtime) {
    return stream ? answer(stream, new_stream(runtime, flags, priority)) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call([&](Runtime&) {
    if (streams().erase(stream) == 0) return cudaErrorInvalidResourceHandle;
    delete stream;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned* flags) {
  return call_with_stream(handle, [&](Runtime&, CUstream_st& stream) { return answer(flags, stream.flags); });
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int* priority) {
  return call_with_stream(handle, [&](Runtime&, CUstream_st& stream) { return answer(priority, stream.priority); });
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long* id) {
  return call_with_stream(handle, [&](Runtime&, CUstream_st& stream) { return answer(id, stream.strand); });
}

// Hints for the cache and the scheduler.
cudaError_t cudaStreamSetAttribute(cudaStream_t, cudaStreamAttrID, const cudaStreamAttrValue*) { return cudaSuccess; }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return call_with_stream(stream, wait_for); }
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned flags) {
  return call_with_stream(handle, [&](Runtime& runtime, CUstream_st& stream) {
    if (!event) return cudaErrorInvalidResourceHandle;
    if (stream.is_captured() && (flags & cudaEventWaitExternal) != 0)
      return add_event_node(runtime, stream, cudaGraphNodeTypeWaitEvent, event);
    if (!event->is_captured()) {
      if (stream.is_captured())
        return event->recorded ? spoil(*stream.capture, cudaErrorStreamCaptureIsolation) : cudaSuccess;
      stream.clock.join(event->clock);
      return enqueue(runtime, stream, {});
    }
    if (&stream == &legacy_stream(runtime)) return spoil(*event->capture, cudaErrorStreamCaptureImplicit);
    if (stream.is_captured() && stream.capture != event->capture)
      return spoil(*stream.capture, cudaErrorStreamCaptureMerge);
    if (!stream.is_captured()) stream.nodes.clear();
    stream.capture = event->capture;
    add_new(stream.nodes, event->nodes);
    return cudaSuccess;
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t function, void* data) {
  return call_with_stream(handle, [&](Runtime& runtime, CUstream_st& stream) {
    return enqueue(runtime, stream, host_work({function, data}));
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t callback, void* data, unsigned) {
  return call_with_stream(handle, [&](Runtime& runtime, CUstream_st& stream) {
    if (stream.is_captured()) return spoil(*stream.capture, cudaErrorStreamCaptureUnsupported);
    // Unlike other work, it is called after a fault too.
    if (runtime.fault != cudaSuccess) return callback(handle, runtime.fault, data), cudaSuccess;
    return enqueue(runtime, stream, {.run = [=](Runtime& later) {
                     callback(handle, later.wait_for(later.order.running().after), data);
                   }});
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return event ? answer(event, new CUevent_st) : fail(cudaErrorInvalidValue);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return cudaEventCreate(event); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  if (!event) return fail(cudaErrorInvalidResourceHandle);
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t handle, unsigned flags) {
  return call_with_stream(handle, [&](Runtime& runtime, CUstream_st& stream) {
    if (!event) return cudaErrorInvalidResourceHandle;
    if (stream.is_captured() && (flags & cudaEventRecordExternal) != 0)
      return add_event_node(runtime, stream, cudaGraphNodeTypeEventRecord, event);
    const cudaError_t error = stream.is_captured() ? cudaSuccess : enqueue(runtime, stream, {});
    if (error == cudaSuccess) *event = {stream, std::chrono::steady_clock::now()};
    return error;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, 0);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&](Runtime& runtime) {
    if (!event) return cudaErrorInvalidResourceHandle;
    return event->is_captured() ? spoil(*event->capture, cudaErrorCapturedEvent) : runtime.wait_for(event->clock);
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

// It succeeds only if both events are complete, so it tells the host that they are.
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (!start || !end || !start->recorded || !end->recorded) return fail(cudaErrorInvalidResourceHandle);
  for (cudaEvent_t event : {start, end}) {
    if (const cudaError_t error = cudaEventSynchronize(event)) return error;
  }
  return answer(milliseconds, std::chrono::duration<float, std::milli>(*end->recorded - *start->recorded).count());
}
}

CUSHRINK_EXPORT(cudaEventElapsedTime_v2, cudaEventElapsedTime, 3)
CUSHRINK_PER_THREAD(cudaStreamGetFlags, _ptsz, 2)
CUSHRINK_PER_THREAD(cudaStreamGetPriority, _ptsz, 2)
CUSHRINK_PER_THREAD(cudaStreamGetId, _ptsz, 2)
CUSHRINK_PER_THREAD(cudaStreamSetAttribute, _ptsz, 3)
CUSHRINK_PER_THREAD(cudaStreamSynchronize, _ptsz, 1)
CUSHRINK_PER_THREAD(cudaStreamQuery, _ptsz, 1)
CUSHRINK_PER_THREAD(cudaStreamWaitEvent, _ptsz, 3)
CUSHRINK_PER_THREAD(cudaStreamAddCallback, _ptsz, 4)
CUSHRINK_PER_THREAD(cudaLaunchHostFunc, _ptsz, 3)
CUSHRINK_PER_THREAD(cudaEventRecord, _ptsz, 2)
CUSHRINK_PER_THREAD(cudaEventRecordWithFlags, _ptsz, 3)
