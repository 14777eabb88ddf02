#include "emulator/runtime/runtime.h"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <sstream>

#include "emulator/runtime/host_guard.h"
#include "emulator/runtime/protocol.h"
#include "source/symbol_name.h"
#include "support/text.h"

namespace cushrink::runtime {
namespace {

std::string contents(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

// A kernel that the host listens to stores a volatile flag, or orders its stores for the whole system.
bool may_signal_host(std::string_view ptx) {
  return std::ranges::any_of(lines_of(ptx), [](std::string_view line) {
    return contains_any(line, {".sys.", ".sys;", "st.volatile."}) && !contains_any(line, {".shared", ".file"});
  });
}

// The PTX may come from another compiler than the program's, which spells some names differently.
template <typename Symbol>
const Symbol* find_symbol(const std::vector<Symbol>& symbols, const std::string& name) {
  auto found = std::ranges::find(symbols, name, &Symbol::name);
  if (found == symbols.end())
    found = std::ranges::find(symbols, readable_name(name),
                              [](const Symbol& symbol) { return readable_name(symbol.name); });
  return found == symbols.end() ? nullptr : &*found;
}

}  // namespace

Runtime::Runtime()
    : checks(protocol::number_setting(protocol::check_variable, 0) != 0),
      device(checks, device_memory_bytes),
      resources(emulator::parse_resources(contents(protocol::text_setting(protocol::resources_variable)))),
      order(protocol::number_setting(protocol::reversed_variable, 0) != 0),
      skim(protocol::number_setting(protocol::skim_variable, UINT64_MAX)),
      limits{{cudaLimitStackSize, 1024}, {cudaLimitPrintfFifoSize, 8650752}, {cudaLimitMallocHeapSize, 8 << 20}} {
  std::istringstream paths(protocol::text_setting(protocol::ptx_variable));
  try {
    for (std::string path; std::getline(paths, path, ':');) {
      const std::string ptx = contents(path);
      architecture = emulator::architecture_of(ptx);
      modules_.push_back({std::make_shared<const emulator::Module>(ptx), checks && may_signal_host(ptx)});
      device.load(modules_.back().module);
    }
  } catch (const emulator::Unsupported& refusal) {
    protocol::end_with("unsupported", refusal.what());
  }
  std::atexit([] { call([](Runtime& runtime) { return runtime.synchronize(); }); });
}

LoadedKernel* Runtime::kernel(const void* host_function) {
  if (const auto known = kernels_.find(host_function); known != kernels_.end()) return &known->second;
  const auto name = device_names().find(host_function);
  if (name == device_names().end()) return nullptr;
  for (const auto& [module, signals_host] : modules_) {
    const emulator::Kernel* kernel = find_symbol(module->kernels(), name->second);
    if (!kernel) continue;
    const int registers = resources.registers.contains(kernel->name) ? resources.registers.at(kernel->name) : 0;
    return &(kernels_[host_function] = {module.get(), kernel, module == modules_.front().module, signals_host,
                                        registers, default_shared_bytes, kernel->cluster});
  }
  needs_gpu("uses the kernel " + name->second + ", whose PTX is not at hand");
}

emulator::Allocation Runtime::variable(const std::string& name) const {
  for (const auto& [module, signals_host] : modules_) {
    if (const auto* variable = find_symbol(module->variables(), name)) return device.variable(*module, variable->name);
  }
  return {};
}

emulator::Allocation Runtime::symbol(const void* host_variable) const {
  const auto name = device_names().find(host_variable);
  return name == device_names().end() ? emulator::Allocation{} : variable(name->second);
}

cudaError_t Runtime::allocate(void** pointer, std::size_t size, Memory kind) {
  using Place = emulator::Device::Memory;
  if (fault != cudaSuccess) return fault;
  if (size == 0 || !pointer) return answer(pointer, nullptr);
  const Place place = kind.type == cudaMemoryTypeDevice ? Place::device : Place::shared_with_host;
  const emulator::Address address = size <= device_memory_bytes ? device.allocate(size, place) : 0;
  if (address == 0) return cudaErrorMemoryAllocation;
  memory[address] = kind;
  return answer(pointer, pointer_to(address));
}

bool Runtime::is_shared_with_host(emulator::Address address) const {
  const auto known = memory.find(device.find(address).address);
  return known != memory.end() && known->second.type != cudaMemoryTypeDevice;
}

void Runtime::submit(Strand strand, Clock& clock, std::function<void(Runtime&)> work) {
  order.submit(strand, clock, [this, work = std::move(work)] {
    if (work && fault == cudaSuccess) work(*this);
  });
}

void Runtime::note(Effect effect) {
  if (!checks || effect.footprint.ranges.empty()) return;
  effect.ticket = order.running().ticket;
  if (!effect.signals_host) effect.host_pages = host_pages_of(*this, effect.footprint);
  races.add(std::move(effect), order.running().after);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the wait may change the original.
cudaError_t Runtime::wait_for(Clock clock) {
  order.complete(clock);
  races.forget(clock);
  show_printed();
  return fault;
}

void Runtime::show_printed() {
  if (printed.empty()) return;
  std::fwrite(printed.data(), 1, printed.size(), stdout);
  std::fflush(stdout);
  printed.clear();
}

ApiCall::ApiCall() {
  if (depth_++ == 0) lower_guard();
}

ApiCall::~ApiCall() {
  if (--depth_ == 0) raise_guard(instance());
}

std::map<const void*, std::string>& device_names() {
  static auto* const names = new std::map<const void*, std::string>;
  return *names;
}

std::recursive_mutex& api_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

Runtime& instance() {
  static auto* const runtime = new Runtime;
  return *runtime;
}

cudaError_t& last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

cudaError_t fail(cudaError_t error) { return last_error() = error; }

void needs_gpu(const std::string& what) {
  const std::lock_guard lock(api_mutex());
  for (const emulator::Location& call : HostStack::here().lines()) protocol::trace("called-from", call.file, call.line);
  protocol::end_with("needs-gpu", what);
}

}  // namespace cushrink::runtime
