#include "emulator/device.h"

#include <cfenv>
#include <stdexcept>

#include "emulator/machine/host_range.h"
#include "emulator/machine/scheduler.h"

namespace cushrink::emulator {
namespace {

// The host program may have changed the rounding mode or may flush subnormal numbers.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&outer_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() { std::fesetenv(&outer_); }

 private:
  std::fenv_t outer_{};
};

Address symbol_address(const LoadedModule& loaded, std::string_view name) {
  const Module::Code& code = loaded.module->code();
  if (const auto found = code.variable_named.find(name); found != code.variable_named.end())
    return loaded.addresses[found->second];
  const auto found = code.function_named.find(name);
  return found == code.function_named.end() ? 0 : function_address(found->second);
}

}  // namespace

struct Device::State : Machine {};

Device::Device(bool check, std::size_t capacity)
    : state_(std::make_unique<State>(State{{check, GlobalMemory(check, capacity)}})) {}

Device::~Device() = default;

Address Device::allocate(std::size_t size, Memory kind) {
  const Region* const region = state_->memory.allocate(Region::Use::allocation, size, kind);
  return region == nullptr ? 0 : region->address;
}

void Device::map_host(void* pointer, std::size_t size) {
  state_->memory.map_host(static_cast<std::byte*>(pointer), size);
}

bool Device::free(Address address) {
  Region* const region = state_->memory.find(address, 0);
  if (region == nullptr || region->address != address || region->use != Region::Use::allocation) return false;
  state_->memory.free(*region);
  return true;
}

Allocation Device::find(Address address) const {
  const Region* const region = state_->memory.find(address);
  return region == nullptr ? Allocation{} : Allocation{region->address, region->size};
}

bool Device::read(Address from, std::span<std::byte> to) const {
  const HostRange range(*state_, from, to.size());
  if (!range) return false;
  if (range.region() != nullptr) {
    std::copy_n(range.data(), to.size(), to.begin());
  } else {
    for (std::size_t i = 0; i < to.size(); ++i) to[i] = range.get(i).first;
  }
  return true;
}

bool Device::write(Address to, std::span<const std::byte> from) {
  const HostRange range(*state_, to, from.size());
  if (!range) return false;
  if (range.region() != nullptr) {
    std::ranges::copy(from, range.data());
    range.region()->written_by_host(range.offset(), from.size());
  } else {
    for (std::size_t i = 0; i < from.size(); ++i) range.set(i, from[i]);
  }
  return true;
}

bool Device::fill(Address to, std::byte value, std::size_t size) {
  const HostRange range(*state_, to, size);
  if (!range) return false;
  if (range.region() != nullptr) {
    std::fill_n(range.data(), size, value);
    range.region()->written_by_host(range.offset(), size);
  } else {
    for (std::size_t i = 0; i < size; ++i) range.set(i, value);
  }
  return true;
}

bool Device::copy(Address to, Address from, std::size_t size) {
  const HostRange target(*state_, to, size);
  const HostRange source(*state_, from, size);
  if (!target || !source) return false;
  if (target.region() != nullptr && source.region() != nullptr) {
    std::memmove(target.data(), source.data(), size);
    target.region()->copy_taints(target.offset(), *source.region(), source.offset(), size);
  } else {
    for (std::size_t i = 0; i < size; ++i) {
      const auto [value, taint] = source.get(i);
      target.set(i, value, taint);
    }
  }
  return true;
}

std::vector<bool> Device::inputs_read(Address allocation) const {
  const Region* const region = state_->memory.find(allocation);
  return region == nullptr ? std::vector<bool>{} : region->inputs_read();
}

void Device::load(std::shared_ptr<const Module> module) {
  const auto [entry, added] = state_->modules.try_emplace(module.get());
  if (!added) return;
  LoadedModule& loaded = entry->second;
  loaded.module = std::move(module);
  const std::vector<Declaration>& variables = loaded.module->code().variables;
  for (const Declaration& variable : variables) {
    const Region* region = nullptr;
    if (variable.space != Space::shared && !variable.external) {
      region =
          state_->memory.allocate(variable.space == Space::constant ? Region::Use::constant : Region::Use::variable,
                                  variable.size, variable.managed ? Memory::shared_with_host : Memory::device);
    }
    loaded.addresses.push_back(region == nullptr ? 0 : region->address);
  }
  for (std::size_t i = 0; i < variables.size(); ++i) {
    write(loaded.addresses[i], variables[i].initial);
    for (const Relocation& relocation : variables[i].relocations) {
      const Word value = (symbol_address(loaded, relocation.symbol) + relocation.addend) >> relocation.shift;
      write(loaded.addresses[i] + relocation.offset, std::as_bytes(std::span(&value, 1)).first(relocation.size));
    }
  }
}

Allocation Device::variable(const Module& module, const std::string& name) const {
  const auto loaded = state_->modules.find(&module);
  return loaded == state_->modules.end() ? Allocation{} : find(symbol_address(loaded->second, name));
}

LaunchResult Device::launch(const Module& module, const LaunchRequest& request) {
  const auto loaded = state_->modules.find(&module);
  if (loaded == state_->modules.end()) throw std::logic_error("a kernel was launched before its module was loaded");
  const auto kernel = std::ranges::find(module.kernels(), request.kernel, &Kernel::name);
  if (kernel == module.kernels().end()) throw Unsupported("the PTX has no kernel named " + request.kernel);
  if (request.block.count() == 0 || request.block.count() > max_block_threads) return {Status::launch_failure};

  const DefaultFloatingPoint floating_point;
  std::optional<Launch> launch;
  Status status = Status::success;
  try {
    run_grid(launch.emplace(*state_, loaded->second, kernel - module.kernels().begin(), request));
  } catch (const Halt& halt) {
    status = halt.status;
  } catch (const std::bad_alloc&) {
    status = Status::launch_failure;
  }
  if (launch) launch->result.footprint = launch->touched.footprint();
  LaunchResult result = launch ? std::move(launch->result) : LaunchResult{};
  result.status = status;
  state_->cycles += result.warp_instructions;
  return result;
}

}  // namespace cushrink::emulator
