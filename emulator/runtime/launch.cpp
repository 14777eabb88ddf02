// Launches kernels, and answers questions about them.

#include <cstdio>
#include <cstring>
#include <utility>

#include "emulator/runtime/observe.h"
#include "emulator/runtime/protocol.h"
#include "emulator/runtime/runtime.h"
#include "emulator/runtime/traced_finding.h"

using namespace cushrink;
using namespace cushrink::runtime;

namespace {

std::uint64_t launches = 0;
std::uint64_t instructions = 0;

// A kernel that is launched again and again has its findings traced once.
void trace_if_new(const emulator::Finding& finding, std::uint64_t launch) {
  using Stack = std::vector<emulator::Location>;
  static auto* const seen = new std::set<std::tuple<emulator::Finding::Kind, Stack, Stack>>;
  if (!seen->emplace(finding.kind, finding.site.stack, finding.other ? finding.other->stack : Stack{}).second) return;
  protocol::trace("finding", launch, protocol::finding_field(finding));
}

std::vector<std::byte> lay_out(const emulator::Kernel& kernel, void** arguments) {
  std::vector<std::byte> bytes;
  for (const emulator::Parameter& parameter : kernel.parameters) {
    bytes.resize(parameter.offset + parameter.size);
    std::memcpy(bytes.data() + parameter.offset, *arguments++, parameter.size);
  }
  return bytes;
}

void note_skimmed(std::uint64_t launch) {
  static bool noted = false;
  if (!std::exchange(noted, true)) protocol::trace("skimmed", launch);
}

void execute(Runtime& runtime, const emulator::Module& module, emulator::LaunchRequest request, std::uint64_t launch) {
  static const std::uint64_t budget = protocol::number_setting(protocol::budget_variable, UINT64_MAX);
  static const std::uint64_t skim = protocol::number_setting(protocol::skim_variable, UINT64_MAX);
  static auto* const spent_by_kernel = new std::map<std::string, std::uint64_t>;
  std::uint64_t& spent = (*spent_by_kernel)[request.kernel];
  observe(runtime, module, request);
  if (spent >= skim) return note_skimmed(launch);
  const std::uint64_t left = budget - std::min(budget, instructions);
  request.budget = std::min(left, skim - spent);
  request.reversed = protocol::number_setting(protocol::reversed_variable, 0) != 0;
  // PTX that ptxas has not seen has frames of another size than the program's own.
  request.stack_limit = runtime.limits[cudaLimitStackSize] * (runtime.resources.registers.empty() ? 64 : 1);
  request.frame_bytes = runtime.resources.frame_bytes;
  request.heap_limit = runtime.limits[cudaLimitMallocHeapSize];
  emulator::LaunchResult result;
  try {
    result = runtime.device.launch(module, request);
  } catch (const emulator::Unsupported& refusal) {
    protocol::end_with("unsupported", refusal.what());
  }
  instructions += result.warp_instructions;
  protocol::trace("instructions", instructions);
  for (const emulator::Finding& finding : result.findings) trace_if_new(finding, launch);
  spent += result.warp_instructions;
  if (result.status == emulator::Status::out_of_budget && skim != UINT64_MAX && request.budget < left) {
    spent = skim;
    return note_skimmed(launch);
  }
  if (result.status == emulator::Status::out_of_budget) protocol::end_with("out-of-budget", launch, request.kernel);
  if (result.status == emulator::Status::deadlock) protocol::end_with("deadlock", launch, request.kernel);
  if (result.status == emulator::Status::assertion) {
    std::fputs(result.printed.c_str(), stderr);
  } else {
    runtime.printed += result.printed;
  }
  runtime.fault = static_cast<cudaError_t>(result.status);
  if (runtime.fault != cudaSuccess) protocol::trace("fault", runtime.fault, launch, request.kernel);
}

template <typename Body>
cudaError_t call_with_kernel(const void* function, Body body) {
  return call([&](Runtime& runtime) {
    LoadedKernel* loaded = runtime.kernel(function);
    return loaded ? body(runtime, *loaded) : cudaErrorInvalidDeviceFunction;
  });
}

int largest_block(const LoadedKernel& loaded) {
  std::uint32_t threads = loaded.kernel->max_threads ? loaded.kernel->max_threads : 1024;
  while (threads > 32 && emulator::launch_error(*loaded.kernel, loaded.registers, {}, {threads}, 0)) threads -= 32;
  return static_cast<int>(threads);
}

}  // namespace

extern "C" {

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                             cudaStream_t) {
  return call_with_kernel(function, [&](Runtime& runtime, const LoadedKernel& loaded) {
    const std::uint64_t launch = launches++;
    if (runtime.synchronize() != cudaSuccess) return runtime.fault;
    emulator::LaunchRequest request{loaded.kernel->name,
                                    {grid.x, grid.y, grid.z},
                                    {block.x, block.y, block.z},
                                    shared_bytes,
                                    lay_out(*loaded.kernel, arguments)};
    const int refusal = emulator::launch_error(*loaded.kernel, loaded.registers, request.grid, request.block,
                                               shared_bytes, loaded.shared_limit);
    if (!loaded.from_first_file) protocol::trace("other-ptx", loaded.kernel->name);
    // As on a device, a fault is not the launch's error, but that of the next call that waits.
    if (refusal == 0) execute(runtime, *loaded.module, std::move(request), launch);
    return static_cast<cudaError_t>(refusal);
  });
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): the name is CUDA's.
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                               cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

// The emulator lets more blocks in while those that run wait for them, so any launch is cooperative.
cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        std::size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(function, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
  for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
    if (attribute.id == cudaLaunchAttributeClusterDimension) needs_gpu("launches thread block clusters");
  }
  return cudaLaunchKernel(function, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes,
                          config->stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return call_with_kernel(function, [&](Runtime& runtime, const LoadedKernel& loaded) {
    const auto frame = runtime.resources.frame_bytes.find(loaded.kernel->name);
    cudaFuncAttributes result{};
    result.sharedSizeBytes = loaded.kernel->static_shared_bytes;
    result.localSizeBytes = frame == runtime.resources.frame_bytes.end() ? 0 : frame->second;
    result.maxThreadsPerBlock = largest_block(loaded);
    result.numRegs = loaded.registers;
    result.ptxVersion = result.binaryVersion = runtime.architecture;
    result.maxDynamicSharedSizeBytes = static_cast<int>(loaded.shared_limit - result.sharedSizeBytes);
    return answer(attributes, result);
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return call_with_kernel(function, [&](Runtime&, LoadedKernel& loaded) {
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
    const std::size_t total = loaded.kernel->static_shared_bytes + value;
    if (value < 0 || total > opt_in_shared_bytes) return cudaErrorInvalidValue;
    loaded.shared_limit = total;
    return cudaSuccess;
  });
}

cudaError_t cudaFuncGetParamInfo(const void* function, std::size_t index, std::size_t* offset, std::size_t* size) {
  return call_with_kernel(function, [&](Runtime&, const LoadedKernel& loaded) {
    if (index >= loaded.kernel->parameters.size()) return cudaErrorInvalidValue;
    if (size) *size = loaded.kernel->parameters[index].size;
    return answer(offset, loaded.kernel->parameters[index].offset);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          std::size_t shared_bytes) {
  return call_with_kernel(function, [&](Runtime&, const LoadedKernel& loaded) {
    if (threads <= 0) return cudaErrorInvalidValue;
    const int lanes = (threads + 31) / 32 * 32;
    const std::size_t shared = std::max<std::size_t>(loaded.kernel->static_shared_bytes + shared_bytes, 1);
    return answer(blocks, std::min({32, 2048 / lanes, 65536 / (lanes * std::max(loaded.registers, 1)),
                                    static_cast<int>(opt_in_shared_bytes / shared)}));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   std::size_t shared_bytes, unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

cudaError_t cudaFuncSetCacheConfig(const void*, cudaFuncCache) { return cudaSuccess; }
}

CUSHRINK_PER_THREAD(cudaLaunchKernel, _ptsz)
CUSHRINK_PER_THREAD(__cudaLaunchKernel, _ptsz)  // NOLINT(bugprone-reserved-identifier)
CUSHRINK_PER_THREAD(cudaLaunchKernelExC, _ptsz)
