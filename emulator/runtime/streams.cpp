// Streams and events. Work runs in the order in which the host asks for it, which every set of streams allows.

#include <chrono>

#include "emulator/runtime/runtime.h"

using namespace cushrink::runtime;

struct CUstream_st {
  unsigned flags = 0;
  int priority = 0;
};

struct CUevent_st {
  std::chrono::steady_clock::time_point recorded;
};

namespace {

CUstream_st properties(cudaStream_t stream) {
  const bool built_in = address_of(stream) <= address_of(cudaStreamPerThread);
  return built_in ? CUstream_st{} : *stream;
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return stream ? answer(stream, new CUstream_st{flags, priority}) : fail(cudaErrorInvalidValue);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  if (address_of(stream) <= address_of(cudaStreamPerThread)) return fail(cudaErrorInvalidResourceHandle);
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) { return answer(flags, properties(stream).flags); }

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return answer(priority, properties(stream).priority);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus* status) {
  return answer(status, cudaStreamCaptureStatusNone);
}

cudaError_t cudaStreamSynchronize(cudaStream_t) { return synchronize(); }
cudaError_t cudaStreamQuery(cudaStream_t) { return synchronize(); }
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) { return cudaSuccess; }

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned) {
  callback(stream, synchronize(), data);
  return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t, cudaHostFn_t function, void* data) {
  const cudaError_t error = synchronize();
  if (error == cudaSuccess) function(data);
  return error;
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

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) {
  if (!event) return fail(cudaErrorInvalidResourceHandle);
  event->recorded = std::chrono::steady_clock::now();
  return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned) {
  return cudaEventRecord(event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t) { return synchronize(); }
cudaError_t cudaEventQuery(cudaEvent_t) { return synchronize(); }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const auto is_recorded = [](cudaEvent_t event) { return event && event->recorded.time_since_epoch().count() != 0; };
  if (!is_recorded(start) || !is_recorded(end)) return fail(cudaErrorInvalidResourceHandle);
  return answer(milliseconds, std::chrono::duration<float, std::milli>(end->recorded - start->recorded).count());
}
}

CUSHRINK_PER_THREAD(cudaStreamGetFlags, _ptsz)
CUSHRINK_PER_THREAD(cudaStreamGetPriority, _ptsz)
CUSHRINK_PER_THREAD(cudaStreamIsCapturing, _ptsz)
CUSHRINK_PER_THREAD(cudaStreamSynchronize, _ptsz)
CUSHRINK_PER_THREAD(cudaStreamQuery, _ptsz)
CUSHRINK_PER_THREAD(cudaStreamWaitEvent, _ptsz)
CUSHRINK_PER_THREAD(cudaStreamAddCallback, _ptsz)
CUSHRINK_PER_THREAD(cudaLaunchHostFunc, _ptsz)
CUSHRINK_PER_THREAD(cudaEventRecord, _ptsz)
CUSHRINK_PER_THREAD(cudaEventRecordWithFlags, _ptsz)
