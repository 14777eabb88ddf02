#pragma once

#include <cuda.h>

#include <string>

#include "emulator/runtime/launch_observer.h"

namespace cushrink::capture {

// Null if this driver is too old to have it.
void* driver_function(const char* name);

template <typename Function>
struct DriverCall;

template <typename... Arguments>
struct DriverCall<CUresult(Arguments...)> {
  void* function;

  CUresult operator()(Arguments... arguments) const {
    if (function == nullptr) return CUDA_ERROR_NOT_SUPPORTED;
    return reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...);
  }
};

// The driver's function of this name. cuda.h renames functions with macros, which the second step lets expand.
#define DRIVER(name) DRIVER_NAMED(name)
#define DRIVER_NAMED(name)                                                         \
  [] {                                                                             \
    static const capture::DriverCall<decltype(name)> call{driver_function(#name)}; \
    return call;                                                                   \
  }()

// Of the current context.
class GpuMemory final : public protocol::DeviceMemory {
 public:
  explicit GpuMemory(CUmodule module) : module_(module) {}

  protocol::MemoryRange allocation_at(std::uint64_t address) const override;
  protocol::MemoryRange variable(const char* name) const override;
  bool read(std::uint64_t address, std::span<std::byte> to) const override;

 private:
  CUmodule module_;
};

}  // namespace cushrink::capture
