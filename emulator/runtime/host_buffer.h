#pragma once

#include <optional>
#include <thread>

#include "emulator/device.h"
#include "emulator/runtime/host_stack.h"

namespace cushrink::runtime {

// Ordinary memory of the host that a graph will use whenever it is launched. This watches for its end: a call of
// `free`, which `delete` makes too, or the return of the function whose variable it is.
class HostBuffer {
 public:
  HostBuffer(emulator::Address address, const HostStack& caller);
  HostBuffer(const HostBuffer&) = delete;
  HostBuffer& operator=(const HostBuffer&) = delete;
  ~HostBuffer();

  // Nothing while it lives. Otherwise the call that freed it, or that made the frame which has returned.
  std::optional<HostStack> end() const;

  static void note_free(void* block);

 private:
  emulator::Address address_;
  std::optional<HostStack> freed_at_;
  HostStack owners_callers_;  // Empty unless it lies on the stack.
  std::thread::id thread_ = std::this_thread::get_id();
};

}  // namespace cushrink::runtime
