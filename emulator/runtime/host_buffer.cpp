#include "emulator/runtime/host_buffer.h"

#include <dlfcn.h>
#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <utility>

namespace cushrink::runtime {
namespace {

// Recursive, since the set frees memory too.
std::recursive_mutex mutex;
std::atomic<std::size_t> watched_count = 0;

std::set<std::pair<emulator::Address, HostBuffer*>>& watched() {
  static auto* const buffers = new std::set<std::pair<emulator::Address, HostBuffer*>>;
  return *buffers;
}

}  // namespace

HostBuffer::HostBuffer(emulator::Address address, const HostStack& caller) : address_(address) {
  const auto& frames = caller.frames;
  const auto above = std::ranges::find_if(frames, [&](const auto& frame) { return frame.stack_pointer > address; });
  if (above != frames.begin()) owners_callers_.frames.assign(above, frames.end());
  const std::lock_guard lock(mutex);
  watched().emplace(address, this);
  ++watched_count;
}

HostBuffer::~HostBuffer() {
  const std::lock_guard lock(mutex);
  watched().erase({address_, this});
  --watched_count;
}

std::optional<HostStack> HostBuffer::end() const {
  if (!owners_callers_.frames.empty() && thread_ == std::this_thread::get_id()) {
    const HostStack::Frame& call = owners_callers_.frames.front();
    const std::vector<HostStack::Frame> now = HostStack::here().frames;
    const bool reaches_it = now.back().stack_pointer >= call.stack_pointer;
    if (reaches_it && std::ranges::find(now, call) == now.end()) return owners_callers_;
  }
  const std::lock_guard lock(mutex);
  return freed_at_;
}

void HostBuffer::note_free(void* block) {
  if (watched_count == 0 || !block) return;
  const std::lock_guard lock(mutex);
  const auto begin = reinterpret_cast<emulator::Address>(block);
  const emulator::Address end = begin + malloc_usable_size(block);
  for (auto at = watched().lower_bound({begin, nullptr}); at != watched().end() && at->first < end; ++at) {
    if (!at->second->freed_at_) at->second->freed_at_ = HostStack::here();
  }
}

void watched_free(void* block) __asm__("free");
void watched_free(void* block) {
  // dlsym may free memory itself, which is then lost.
  static void (*real)(void*) = nullptr;
  static bool is_looking = false;
  if (!real && !std::exchange(is_looking, true)) real = reinterpret_cast<decltype(real)>(dlsym(RTLD_NEXT, "free"));
  HostBuffer::note_free(block);
  if (real) real(block);
}

}  // namespace cushrink::runtime
