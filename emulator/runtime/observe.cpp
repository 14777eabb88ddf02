#include "emulator/runtime/observe.h"

#include <dlfcn.h>

#include <algorithm>
#include <vector>

#include "emulator/runtime/launch_observer.h"

namespace cushrink::runtime {
namespace {

class EmulatedMemory final : public protocol::DeviceMemory {
 public:
  EmulatedMemory(const emulator::Device& device, const emulator::Module& module) : device_(device), module_(module) {}

  protocol::MemoryRange allocation_at(std::uint64_t address) const override { return range_of(device_.find(address)); }

  protocol::MemoryRange variable(const char* name) const override {
    const bool exists = std::ranges::count(module_.variables(), name, &emulator::Variable::name) > 0;
    return exists ? range_of(device_.variable(module_, name)) : protocol::MemoryRange{};
  }

  bool read(std::uint64_t address, std::span<std::byte> to) const override { return device_.read(address, to); }

 private:
  static protocol::MemoryRange range_of(emulator::Allocation allocation) {
    return {allocation.address, allocation.size};
  }

  const emulator::Device& device_;
  const emulator::Module& module_;
};

}  // namespace

void observe(const Runtime& runtime, const emulator::Module& module, const emulator::LaunchRequest& request) {
  static auto* const observer =
      reinterpret_cast<protocol::LaunchObserver*>(::dlsym(RTLD_DEFAULT, protocol::launch_observer_name));
  if (observer == nullptr) return;
  const emulator::Kernel& kernel = *std::ranges::find(module.kernels(), request.kernel, &emulator::Kernel::name);
  std::vector<std::span<const std::byte>> parameters;
  parameters.reserve(kernel.parameters.size());
  for (const emulator::Parameter& parameter : kernel.parameters)
    parameters.push_back(std::span(request.parameters).subspan(parameter.offset, parameter.size));
  observer({kernel.name.c_str(), request.grid, request.block, request.cluster, request.dynamic_shared_bytes,
            runtime.limits.at(cudaLimitStackSize), parameters},
           EmulatedMemory(runtime.device, module));
}

}  // namespace cushrink::runtime
