#include "emulator/runtime/runtime.h"

#include <cstdio>
#include <fstream>
#include <sstream>

#include "emulator/runtime/protocol.h"
#include "source/symbol_name.h"

namespace cushrink::runtime {
namespace {

std::string contents(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

int architecture_of(const std::string& ptx) {
  constexpr std::string_view target = ".target sm_";
  const std::size_t at = ptx.find(target);
  return at == std::string::npos ? 0 : static_cast<int>(std::strtol(&ptx[at + target.size()], nullptr, 10));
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
    : device(protocol::number_setting(protocol::check_variable, 0) != 0, device_memory_bytes),
      resources(emulator::parse_resources(contents(protocol::text_setting(protocol::resources_variable)))),
      limits{{cudaLimitStackSize, 1024}, {cudaLimitPrintfFifoSize, 8650752}, {cudaLimitMallocHeapSize, 8 << 20}} {
  std::istringstream paths(protocol::text_setting(protocol::ptx_variable));
  try {
    for (std::string path; std::getline(paths, path, ':');) {
      const std::string ptx = contents(path);
      architecture = architecture_of(ptx);
      device.load(modules_.emplace_back(std::make_shared<const emulator::Module>(ptx)));
    }
  } catch (const emulator::Unsupported& refusal) {
    protocol::end_with("unsupported", refusal.what());
  }
  std::atexit([] { runtime::synchronize(); });
}

LoadedKernel* Runtime::kernel(const void* host_function) {
  if (const auto known = kernels_.find(host_function); known != kernels_.end()) return &known->second;
  const auto name = device_names().find(host_function);
  if (name == device_names().end()) return nullptr;
  for (const auto& module : modules_) {
    const emulator::Kernel* kernel = find_symbol(module->kernels(), name->second);
    if (!kernel) continue;
    const int registers = resources.registers.contains(kernel->name) ? resources.registers.at(kernel->name) : 0;
    return &(kernels_[host_function] = {module.get(), kernel, module == modules_.front(), registers});
  }
  needs_gpu("uses the kernel " + name->second + ", whose PTX is not at hand");
}

emulator::Allocation Runtime::variable(const std::string& name) const {
  for (const auto& module : modules_) {
    if (const auto* variable = find_symbol(module->variables(), name)) return device.variable(*module, variable->name);
  }
  return {};
}

emulator::Allocation Runtime::symbol(const void* host_variable) const {
  const auto name = device_names().find(host_variable);
  return name == device_names().end() ? emulator::Allocation{} : variable(name->second);
}

cudaError_t Runtime::synchronize() {
  if (!printed.empty()) {
    std::fwrite(printed.data(), 1, printed.size(), stdout);
    std::fflush(stdout);
    printed.clear();
  }
  return fault;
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

cudaError_t synchronize() {
  return call([](Runtime& runtime) { return runtime.synchronize(); });
}

cudaError_t fail(cudaError_t error) { return last_error() = error; }

void needs_gpu(const std::string& what) { protocol::end_with("needs-gpu", what); }

}  // namespace cushrink::runtime
