// Launches kernels.

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

#include "emulator/runtime/exports.h"
#include "emulator/runtime/findings.h"
#include "emulator/runtime/observe.h"
#include "emulator/runtime/program.h"
#include "emulator/runtime/protocol.h"
#include "emulator/runtime/streams.h"
#include "source/symbol_name.h"

using namespace cushrink;
using namespace cushrink::runtime;

namespace {

std::uint64_t instructions = 0;

// A launch that the device has accepted.
struct Launch {
  const LoadedKernel* loaded;
  bool is_cooperative;
  emulator::LaunchRequest request;
  std::uint64_t number;
  HostStack caller;
  std::vector<void*> arguments;  // They point into the request's parameters.
};

void take_arguments(Launch& launch, void** arguments) {
  const std::vector<emulator::Parameter>& parameters = launch.loaded->kernel->parameters;
  if (parameters.empty()) return;
  launch.request.parameters.resize(parameters.back().offset + parameters.back().size);
  for (const emulator::Parameter& parameter : parameters)
    launch.arguments.push_back(std::memcpy(&launch.request.parameters[parameter.offset], *arguments++, parameter.size));
}

// A footprint costs time, and is of no use while all work is in one stream and out of the host's reach.
bool may_race(const Runtime& runtime) {
  static const bool has_streams = program::imports_any({"cudaStreamCreate", "cudaGraphLaunch", "_ptsz"});
  return has_streams || streams().size() > 1 || std::ranges::any_of(runtime.memory, [](const auto& entry) {
           return entry.second.type != cudaMemoryTypeDevice;
         });
}

emulator::LaunchRequest complete_request(Runtime& runtime, emulator::LaunchRequest request) {
  static const std::uint64_t budget = protocol::number_setting(protocol::budget_variable, UINT64_MAX);
  request.budget = budget - std::min(budget, instructions);
  request.reversed = protocol::number_setting(protocol::reversed_variable, 0) != 0;
  request.apart = protocol::number_setting(protocol::apart_variable, 0) != 0;
  // PTX that ptxas has not seen has frames of another size than the program's own.
  request.stack_limit = runtime.limits[cudaLimitStackSize] * (runtime.resources.registers.empty() ? 64 : 1);
  request.frame_bytes = runtime.resources.frame_bytes;
  request.heap_limit = runtime.limits[cudaLimitMallocHeapSize];
  request.wants_footprint = runtime.checks && may_race(runtime);
  request.host_functions["cudaGraphSetConditional"] = [&runtime](std::span<const std::uint64_t> arguments) {
    return runtime.conditions[arguments[0]] = static_cast<unsigned>(arguments[1]);
  };
  return request;
}

void take_result(Runtime& runtime, const Launch& launch, emulator::LaunchResult& result) {
  const emulator::LaunchRequest& request = launch.request;
  for (const emulator::Finding& finding : result.findings) report(finding, launch.number);
  if (!result.footprint.ranges.empty()) {
    runtime.note({"the kernel " + name_without_parameters(request.kernel), request.kernel, launch.number, launch.caller,
                  std::move(result.footprint), launch.loaded->signals_host});
  }
  if (result.status == emulator::Status::out_of_budget)
    protocol::end_with("out-of-budget", launch.number, request.kernel);
  if (result.status == emulator::Status::deadlock) protocol::end_with("deadlock", launch.number, request.kernel);
  if (result.status == emulator::Status::assertion) {
    std::fputs(result.printed.c_str(), stderr);
  } else {
    runtime.printed += result.printed;
  }
  runtime.fault = static_cast<cudaError_t>(result.status);
  if (runtime.fault != cudaSuccess) protocol::trace("fault", runtime.fault, launch.number, request.kernel);
}

void execute(Runtime& runtime, const Launch& launch) {
  const emulator::Module& module = *launch.loaded->module;
  const auto emulate = [&](const emulator::LaunchRequest& part) {
    try {
      emulator::LaunchResult result = runtime.device.launch(module, part);
      protocol::trace("instructions", instructions += result.warp_instructions);
      return result;
    } catch (const emulator::Unsupported& refusal) {
      protocol::end_with("unsupported", refusal.what());
    }
  };
  emulator::LaunchRequest request = complete_request(runtime, launch.request);
  observe(runtime, module, request);
  for (auto& result : runtime.skim.run(std::move(request), launch.number, launch.is_cooperative, emulate))
    take_result(runtime, launch, result);
}

cudaError_t shape_error(const LoadedKernel& loaded, const emulator::LaunchRequest& request) {
  // CUDA 12 has an error of its own for a shape that no kernel could have.
  if (program::is_cuda_12() && emulator::launch_error({}, 0, request.grid, request.block, 0) != 0)
    return cudaErrorInvalidConfiguration;
  return static_cast<cudaError_t>(emulator::launch_error(*loaded.kernel, loaded.registers, request.grid, request.block,
                                                         request.dynamic_shared_bytes, loaded.shared_limit));
}

cudaError_t cluster_error(const Runtime& runtime, const LoadedKernel& loaded, const emulator::LaunchRequest& request) {
  const emulator::Dim3 cluster = request.cluster;
  const std::uint64_t largest = !runtime.architecture.has_clusters() ? 1 : loaded.allows_large_cluster ? 16 : 8;
  const bool fits = cluster.count() != 0 && cluster.count() <= largest && cluster == loaded.cluster.value_or(cluster) &&
                    request.grid.x % cluster.x == 0 && request.grid.y % cluster.y == 0 &&
                    request.grid.z % cluster.z == 0;
  return fits ? cudaSuccess : cudaErrorInvalidClusterSize;
}

// As on a device, a fault is not the launch's error, but that of the next call that waits.
cudaError_t launch(const KernelCall& kernel, cudaStream_t handle) {
  return call([&](Runtime& runtime) {
    Work work = kernel_work(runtime, kernel);
    runtime.show_printed();
    CUstream_st* const stream = resolve(runtime, handle);
    return stream ? enqueue(runtime, *stream, std::move(work)) : cudaErrorInvalidResourceHandle;
  });
}

template <bool is_cooperative>
cudaError_t launch_plainly(const void* function, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                           cudaStream_t stream) {
  const auto shared = static_cast<unsigned>(std::min<std::size_t>(shared_bytes, UINT32_MAX));
  return launch({{const_cast<void*>(function), grid, block, shared, arguments}, {}, is_cooperative}, stream);
}

cudaError_t launch_with_attributes(const cudaLaunchConfig_t* how, const void* function, void** arguments) {
  const auto shared = static_cast<unsigned>(std::min<std::size_t>(how->dynamicSmemBytes, UINT32_MAX));
  KernelCall kernel{{const_cast<void*>(function), how->gridDim, how->blockDim, shared, arguments}};
  std::vector<cudaEvent_t> events;
  for (const cudaLaunchAttribute& attribute : std::span(how->attrs, how->numAttrs)) {
    const auto& size = attribute.val.clusterDim;
    if (attribute.id == cudaLaunchAttributeClusterDimension) kernel.cluster = {size.x, size.y, size.z};
    if (attribute.id == cudaLaunchAttributeCooperative) kernel.is_cooperative = attribute.val.cooperative != 0;
    if (attribute.id == cudaLaunchAttributeProgrammaticEvent) events.push_back(attribute.val.programmaticEvent.event);
  }
  const cudaError_t error = launch(kernel, how->stream);
  for (cudaEvent_t event : events) cudaEventRecord(event, how->stream);
  return error;
}

}  // namespace

HostStack& runtime::chevrons_caller() {
  thread_local auto* const stack = new HostStack;
  return *stack;
}

Work runtime::kernel_work(Runtime& runtime, const KernelCall& call) {
  cudaKernelNodeParams given = call.parameters;
  runtime.launches += call.is_counted ? 1 : 0;
  HostStack caller = chevrons_caller().frames.empty() ? runtime.caller() : std::exchange(chevrons_caller(), {});
  const LoadedKernel* const loaded = runtime.kernel(given.func);
  if (!loaded) return {cudaErrorInvalidDeviceFunction};
  if (given.extra) needs_gpu("gives a kernel its arguments in one buffer");
  if (!given.kernelParams && !loaded->kernel->parameters.empty()) return {cudaErrorInvalidValue};
  const auto launch = std::make_shared<Launch>(Launch{loaded,
                                                      call.is_cooperative,
                                                      {loaded->kernel->name,
                                                       {given.gridDim.x, given.gridDim.y, given.gridDim.z},
                                                       {given.blockDim.x, given.blockDim.y, given.blockDim.z},
                                                       given.sharedMemBytes},
                                                      runtime.latest_launch(),
                                                      std::move(caller)});
  launch->request.cluster = call.cluster.value_or(loaded->cluster.value_or(emulator::Dim3{}));
  if (const cudaError_t error = shape_error(*loaded, launch->request)) return {error};
  if (const cudaError_t error = cluster_error(runtime, *loaded, launch->request)) return {error};
  if (!loaded->from_first_file) protocol::trace("other-ptx", loaded->kernel->name);
  take_arguments(*launch, given.kernelParams);
  given.kernelParams = launch->arguments.data();
  return {.type = cudaGraphNodeTypeKernel,
          .run = [launch](Runtime& later) { execute(later, *launch); },
          .parameters = given};
}

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's.
CUSHRINK_EXPORT_BOTH(cudaLaunchKernel, launch_plainly<false>, 6)
CUSHRINK_EXPORT_BOTH(__cudaLaunchKernel, launch_plainly<false>, 6)
// The emulator lets more blocks in while those that run wait for them, so a grid of any size will do.
CUSHRINK_EXPORT_BOTH(cudaLaunchCooperativeKernel, launch_plainly<true>, 6)
CUSHRINK_EXPORT_BOTH(cudaLaunchKernelExC, launch_with_attributes, 3)
// NOLINTEND(bugprone-reserved-identifier)
