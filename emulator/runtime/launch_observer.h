#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "emulator/finding.h"

// What the emulated runtime shows of each launch to a library that is preloaded with it, as CUPTI does on a GPU.
namespace cushrink::protocol {

struct MemoryRange {
  std::uint64_t address = 0;
  std::size_t size = 0;  // 0 if there is none.
};

// The device's memory, as the kernel that is about to run sees it.
class DeviceMemory {
 public:
  virtual ~DeviceMemory() = default;
  virtual MemoryRange allocation_at(std::uint64_t address) const = 0;
  virtual MemoryRange variable(const char* name) const = 0;
  virtual bool read(std::uint64_t address, std::span<std::byte> to) const = 0;
};

struct ObservedLaunch {
  const char* kernel = nullptr;
  emulator::Dim3 grid;
  emulator::Dim3 block;
  emulator::Dim3 cluster;
  std::size_t dynamic_shared_bytes = 0;
  std::size_t stack_limit = 0;
  std::span<const std::span<const std::byte>> parameters;
};

inline constexpr const char* launch_observer_name = "cushrink_observe_launch";
using LaunchObserver = void(const ObservedLaunch&, const DeviceMemory&);

}  // namespace cushrink::protocol
