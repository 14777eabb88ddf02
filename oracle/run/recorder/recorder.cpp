#include "oracle/run/recorder/recorder.h"

#include <sys/resource.h>

#include <utility>

#include "emulator/runtime/protocol.h"
#include "oracle/run/recorder/next.h"

namespace cushrink::recorder {
namespace {

bool is_one_of(cudaError_t status, std::initializer_list<int> codes) {
  return std::ranges::find(codes, static_cast<int>(status)) != codes.end();
}

// No driver, no device, a busy or a broken one: nothing that a program causes.
bool is_lost_device(cudaError_t status) { return is_one_of(status, {34, 35, 46, 100, 214, 802, 803, 804, 999}); }

void trace_data(const void* data, std::size_t size) {
  protocol::trace("data", std::hash<std::string_view>()({static_cast<const char*>(data), size}));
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

}  // namespace

State& state() {
  static auto* const state = new State;
  return *state;
}

bool is_stepping() {
  static const bool stepping = std::getenv(protocol::stride_variable) || std::getenv(protocol::snapshot_variable);
  return stepping;
}

bool is_fault(cudaError_t status) { return is_one_of(status, {700, 702, 710, 714, 715, 716, 717, 718, 719, 721}); }

cudaError_t observe(cudaError_t status) {
  if (is_lost_device(status)) protocol::trace("lost-device", CUSHRINK_NEXT(cudaGetErrorString)(status));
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

cudaError_t launch(const LaunchCall& launch, const Call& call) {
  static long kernels_traced = 0;
  std::unique_lock lock(state().mutex);
  Kernel& kernel = state().kernels[launch.function];
  if (kernel.number < 0) {
    kernel.number = kernels_traced++;
    protocol::trace("kernel", kernel.name);
  }
  protocol::trace("launch", kernel.number);
  const std::uint64_t number = state().launches++;
  if (state().pending_launches++ == 0) state().pending_kernel = kernel.name;
  if (state().pending_kernel != kernel.name) state().pending_kernel.clear();
  state().device_in_use = true;
  if (!is_stepping()) lock.unlock();

  const cudaError_t status = observe(is_stepping() ? step(launch, kernel, number, call) : call());
  if (status != cudaSuccess && !is_fault(status)) protocol::trace("refused", status, number, kernel.name);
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
  if (is_stepping() && kind == Block::Kind::device) {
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
  if (block && block.mapped().kind == Block::Kind::shared_with_host &&
      await(CUSHRINK_NEXT(cudaDeviceSynchronize)) == cudaSuccess)
    trace_data(pointer, block.mapped().size);
  return observe(call());
}

void finish() {
  const std::lock_guard lock(state().mutex);
  if (!std::exchange(state().device_in_use, false) || await(CUSHRINK_NEXT(cudaDeviceSynchronize)) != cudaSuccess)
    return;
  for (const auto& [address, block] : state().blocks) {
    if (block.kind == Block::Kind::shared_with_host) trace_data(pointer_to(address), block.size);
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

cudaError_t store(void* to, const Call& call) {
  const cudaError_t status = observe(call());
  const std::lock_guard lock(state().mutex);
  if (const auto block = block_at(reinterpret_cast<Address>(to)); block != state().blocks.end())
    block->second.written = true;
  return status;
}

cudaError_t copy(void* to, std::size_t size, cudaMemcpyKind kind, const Call& call) {
  const cudaError_t status = store(to, call);
  if (status != cudaSuccess || size == 0 || (kind != cudaMemcpyDeviceToHost && kind != cudaMemcpyDefault))
    return status;
  // Only a copy to pageable memory is sure to be complete. Pinned memory is traced when it is freed.
  cudaPointerAttributes target{};
  if (CUSHRINK_NEXT(cudaPointerGetAttributes)(&target, to) != cudaSuccess) return status;
  if (target.type != cudaMemoryTypeUnregistered) return status;
  trace_data(to, size);
  settle();
  return status;
}

}  // namespace cushrink::recorder
