#include "oracle/run/recorder/recorder.h"

#include <sys/resource.h>

#include <array>
#include <utility>

#include "emulator/runtime/protocol.h"
#include "oracle/run/recorder/next.h"
#include "oracle/toolchain/cuda_errors.h"

namespace cushrink::recorder {
namespace {

using cuda_error::is_fault;

void trace_data(const Box& box) {
  std::size_t hash = 0;
  for (std::size_t layer = 0; layer < box.layers; ++layer) {
    const char* const start = static_cast<const char*>(box.start) + layer * box.layer_pitch;
    for (std::size_t row = 0; row < box.rows; ++row)
      hash = hash * 31 + std::hash<std::string_view>()({start + row * box.pitch, box.width});
  }
  protocol::trace("data", hash);
}

void at_exit() {
  finish();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  protocol::trace("resident", usage.ru_maxrss * 1024);
}

// Handlers run last to first, and the runtime has installed its own by now: ours runs while it still works.
void watch_exit() {
  static const pid_t process = getpid();
  [[maybe_unused]] static const int installed = std::atexit([] {
    if (getpid() == process) at_exit();
  });
}

void settle() {
  const std::lock_guard lock(state().mutex);
  state().pending_launches = 0;
}

bool is_pageable(const void* pointer) {
  // A newer runtime than our headers fills in a longer struct.
  std::array<cudaPointerAttributes, 8> answer{};
  return CUSHRINK_NEXT(cudaPointerGetAttributes)(answer.data(), pointer) == cudaSuccess &&
         answer[0].type == cudaMemoryTypeUnregistered;
}

bool any_capture() {
  const std::lock_guard lock(state().mutex);
  return state().captures != 0;
}

}  // namespace

State& state() {
  static auto* const state = new State;
  return *state;
}

bool is_stepping() {
  static const bool stepping =
      protocol::rank() == 0 && (std::getenv(protocol::stride_variable) || std::getenv(protocol::snapshot_variable) ||
                                std::getenv(protocol::survey_variable));
  return stepping;
}

bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  // To ask about the legacy stream during another's capture is an error. Work there is an error too, unless the
  // program means its thread's own stream.
  if (any_capture()) CUSHRINK_NEXT(cudaStreamIsCapturing)(stream ? stream : cudaStreamPerThread, &capture);
  return capture != cudaStreamCaptureStatusNone;
}

cudaError_t observe(cudaError_t status) {
  if (cuda_error::is_lost_device(status)) protocol::trace("lost-device", CUSHRINK_NEXT(cudaGetErrorString)(status));
  const std::lock_guard lock(state().mutex);
  if (is_fault(status) && !std::exchange(state().faulted, true))
    protocol::trace("fault", status, state().launches - 1, state().pending_kernel);
  return status;
}

std::map<Address, Block>::iterator block_at(Address address) {
  auto& blocks = state().blocks;
  auto block = blocks.upper_bound(address);
  if (block == blocks.begin()) return blocks.end();
  --block;
  return address - block->first <= block->second.size ? block : blocks.end();
}

Kernel& count_launch(const void* function) {
  static long kernels_traced = 0;
  const std::lock_guard lock(state().mutex);
  Kernel& kernel = state().kernels[function];
  if (kernel.number < 0) {
    kernel.number = kernels_traced++;
    protocol::trace("kernel", kernel.name);
  }
  protocol::trace("launch", kernel.number);
  ++state().launches;
  if (state().pending_launches++ == 0) state().pending_kernel = kernel.name;
  if (state().pending_kernel != kernel.name) state().pending_kernel.clear();
  state().device_in_use = true;
  return kernel;
}

cudaError_t launch(const LaunchCall& launch, const Call& call) {
  std::unique_lock lock(state().mutex);
  const std::uint64_t number = state().launches;
  Kernel& kernel = count_launch(launch.function);
  const std::uint64_t threads = std::uint64_t{launch.block.x} * launch.block.y * launch.block.z;
  const bool is_wider = threads > kernel.widest_block;
  if (is_wider) protocol::trace("wider", kernel.widest_block = threads);
  const bool is_due = ++kernel.launches == kernel.next_surveyed;
  if (is_due) kernel.next_surveyed *= 8;
  if (!is_stepping()) lock.unlock();

  const cudaError_t status =
      is_stepping() ? observe(step(launch, kernel, number, is_wider || is_due, call)) : submit(call);
  if (status != cudaSuccess && !is_fault(status)) protocol::trace("refused", status, number, kernel.name);
  watch_exit();
  return status;
}

cudaError_t launch_graph(const Call& call) {
  const cudaError_t status = submit(call);
  const std::lock_guard lock(state().mutex);
  state().device_in_use = true;
  watch_exit();
  return status;
}

cudaError_t allocate(void** pointer, std::size_t size, Block::Kind kind, const Call& call) {
  static const std::uint64_t limit = protocol::number_setting(protocol::memory_variable, UINT64_MAX);
  static std::size_t allocations = 0;
  static std::size_t peak = 0;
  const std::lock_guard lock(state().mutex);
  if (limit != UINT64_MAX && size > limit - std::min(limit, state().allocated_bytes))
    protocol::end_with("out-of-memory");
  const cudaError_t status = observe(call());
  if (status != cudaSuccess || size == 0) return status;
  state().blocks[reinterpret_cast<Address>(*pointer)] = {size, std::to_string(allocations++), kind,
                                                         kind != Block::Kind::device};
  state().allocated_bytes += size;
  if (state().allocated_bytes > peak) protocol::trace("allocated", peak = state().allocated_bytes);
  // What fresh memory happens to hold must not pass for a difference between the builds.
  if (is_stepping() && kind == Block::Kind::device && state().captures == 0) {
    CUSHRINK_NEXT(cudaDeviceSynchronize)();
    CUSHRINK_NEXT(cudaMemset)(*pointer, 0, size);
    CUSHRINK_NEXT(cudaDeviceSynchronize)();
  }
  return status;
}

cudaError_t release(void* pointer, const Call& call) {
  std::unique_lock lock(state().mutex);
  const auto block = state().blocks.extract(reinterpret_cast<Address>(pointer));
  if (block) state().allocated_bytes -= block.mapped().size;
  lock.unlock();
  // The call would wait too. After a fault the memory may be gone.
  if (block && block.mapped().kind == Block::Kind::shared_with_host && !any_capture() &&
      await(CUSHRINK_NEXT(cudaDeviceSynchronize)) == cudaSuccess)
    trace_data({pointer, block.mapped().size});
  return observe(call());
}

void finish() {
  const std::lock_guard lock(state().mutex);
  if (!std::exchange(state().device_in_use, false) || await(CUSHRINK_NEXT(cudaDeviceSynchronize)) != cudaSuccess)
    return;
  for (const auto& [address, block] : state().blocks) {
    if (block.kind == Block::Kind::shared_with_host) trace_data({pointer_to(address), block.size});
  }
}

cudaError_t reset(const Call& call) {
  finish();
  const std::lock_guard lock(state().mutex);
  state().blocks.clear();
  state().allocated_bytes = 0;
  return call();
}

cudaError_t await(const Call& call) {
  const cudaError_t status = observe(call());
  if (status == cudaSuccess) settle();
  return status;
}

cudaError_t submit(const Call& call) {
  static const bool serial = protocol::number_setting(protocol::serial_variable, 0) != 0;
  const cudaError_t status = observe(call());
  if (serial && status == cudaSuccess && !any_capture()) await(CUSHRINK_NEXT(cudaDeviceSynchronize));
  return status;
}

cudaError_t store(void* to, const Call& call) {
  const cudaError_t status = submit(call);
  const std::lock_guard lock(state().mutex);
  if (const auto block = block_at(reinterpret_cast<Address>(to)); block != state().blocks.end())
    block->second.written = true;
  return status;
}

cudaError_t copy(const Box& to, cudaMemcpyKind kind, cudaStream_t stream, const Call& call) {
  const cudaError_t status = store(to.start, call);
  if (status != cudaSuccess || to.width == 0 || (kind != cudaMemcpyDeviceToHost && kind != cudaMemcpyDefault))
    return status;
  // Only a copy to pageable memory is sure to be complete. Pinned memory is traced when it is freed.
  if (is_capturing(stream) || !is_pageable(to.start)) return status;
  trace_data(to);
  settle();
  return status;
}

}  // namespace cushrink::recorder
