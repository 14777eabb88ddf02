// The driver loads this library because of CUDA_INJECTION64_PATH. CUPTI then shows it every call of the driver, however
// the application is linked.
#include <dlfcn.h>

#include <cstdlib>
#include <mutex>
#include <utility>

#include "oracle/capture/library/connection.h"
#include "oracle/capture/library/driver.h"
#include "oracle/capture/library/gpu_kernel.h"
#include "oracle/capture/library/graphs.h"

namespace cushrink::capture {
namespace {

// The start of CUpti_CallbackData. Not every toolkit comes with CUPTI's headers, and this part has never changed.
struct Call {
  int returning;
  const char* name;
  void* arguments;  // A struct of them, from which the driver then takes them.
  const CUresult* result;
};

constexpr int driver_domain = 1;

struct PlainLaunch {
  CUfunction function;
  emulator::Dim3 grid;
  emulator::Dim3 block;
  unsigned shared_bytes;
  CUstream stream;
  void** parameters;
  void** extra;  // Not in a cooperative launch.
};

struct ExtendedLaunch {
  const CUlaunchConfig* config;
  CUfunction function;
  void** parameters;
  void** extra;
};

std::mutex mutex;
thread_local bool is_our_call = false;

// A watched launch, between the two callbacks of its call.
struct Underway {
  std::shared_ptr<GpuKernel> kernel;
  CUstream stream = nullptr;
  std::uint64_t number = 0;
};
thread_local Underway underway;

bool is_captured(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return DRIVER(cuStreamIsCapturing)(stream, &status) != CUDA_SUCCESS || status != CU_STREAM_CAPTURE_STATUS_NONE;
}

CUstream stream_of(const Call& call, CUstream given) {
  return given == nullptr && std::string_view(call.name).ends_with("_ptsz") ? CU_STREAM_PER_THREAD : given;
}

void begin_launch(CUfunction& function, const Configuration& configuration, Arguments arguments, CUstream stream) {
  const std::shared_ptr<GpuKernel> kernel = GpuKernel::find(function);
  if (!kernel) return;
  underway = {kernel, stream};
  if (CUfunction replacement = kernel->begin_replacement(configuration, stream)) function = replacement;
  if (is_captured(stream)) return;
  if (kernel->watched().count(configuration)) kernel->record(configuration, arguments, stream);
  underway.number = kernel->watched().launches();
}

void begin_plain_launch(const Call& call) {
  auto& launch = *static_cast<PlainLaunch*>(call.arguments);
  const bool cooperative = std::string_view(call.name).starts_with("cuLaunchCooperative");
  begin_launch(launch.function,
               {.grid = launch.grid,
                .block = launch.block,
                .dynamic_shared_bytes = launch.shared_bytes,
                .cooperative = cooperative},
               {launch.parameters, cooperative ? nullptr : launch.extra}, stream_of(call, launch.stream));
}

void begin_extended_launch(const Call& call) {
  auto& launch = *static_cast<ExtendedLaunch*>(call.arguments);
  const CUlaunchConfig& config = *launch.config;
  Configuration configuration{.grid = {config.gridDimX, config.gridDimY, config.gridDimZ},
                              .block = {config.blockDimX, config.blockDimY, config.blockDimZ},
                              .dynamic_shared_bytes = config.sharedMemBytes};
  for (const auto& [id, padding, value] : std::span(config.attrs, config.numAttrs)) {
    if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) configuration.cooperative = value.cooperative != 0;
    if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION && value.clusterDim.x != 0)
      configuration.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
  }
  begin_launch(launch.function, configuration, {launch.parameters, launch.extra}, stream_of(call, config.hStream));
}

// Waiting for each watched launch tells which of them crashed.
void end_launch(const Call& call) {
  const auto [kernel, stream, number] = std::exchange(underway, {});
  if (!kernel) return;
  kernel->end_replacement(stream);
  if (number == 0 || *call.result != CUDA_SUCCESS) return;
  mutex.unlock();
  const CUresult result = DRIVER(cuStreamSynchronize)(stream);
  mutex.lock();
  if (result != CUDA_SUCCESS) tell(Crash{*kernel->watched().orders().kernel, number, result});
}

// For the calls whose first arguments are all pointers or handles.
template <typename Pointer>
Pointer& argument(const Call& call, std::size_t index) {
  return static_cast<Pointer*>(call.arguments)[index];
}

void end_load(const Call& call) {
  if (*call.result == CUDA_SUCCESS) note_image(*argument<void**>(call, 0), argument<void*>(call, 1));
}

void end_file_load(const Call& call) {
  if (*call.result == CUDA_SUCCESS) note_image_file(*argument<void**>(call, 0), argument<char*>(call, 1));
}

void end_get_module(const Call& call) {
  if (*call.result == CUDA_SUCCESS) share_image(*argument<void**>(call, 0), argument<void*>(call, 1));
}

void begin_unload(const Call& call) { forget_image(argument<void*>(call, 0)); }

void end_instantiate(const Call& call) {
  if (*call.result == CUDA_SUCCESS) note_graph(*argument<CUgraphExec*>(call, 0), argument<CUgraph>(call, 1));
}

void begin_graph_change(const Call& call) { forget_graph(argument<CUgraphExec>(call, 0)); }

void begin_graph_launch(const Call& call) {
  CUstream stream = stream_of(call, argument<CUstream>(call, 1));
  auto& executable = argument<CUgraphExec>(call, 0);
  if (!is_captured(stream)) executable = launch_in_pieces(executable, stream);
}

struct Handler {
  std::string_view start_of_name;
  void (*before)(const Call&) = nullptr;
  void (*after)(const Call&) = nullptr;
};

// The first that fits is taken.
constexpr Handler handlers[] = {
    {"cuLaunchKernelEx", begin_extended_launch, end_launch},
    {"cuLaunchKernel", begin_plain_launch, end_launch},
    {"cuLaunchCooperativeKernelMultiDevice"},
    {"cuLaunchCooperativeKernel", begin_plain_launch, end_launch},
    {"cuModuleLoadData", nullptr, end_load},
    {"cuModuleLoadFatBinary", nullptr, end_load},
    {"cuModuleLoad", nullptr, end_file_load},
    {"cuLibraryLoadData", nullptr, end_load},
    {"cuLibraryLoadFromFile", nullptr, end_file_load},
    {"cuLibraryGetModule", nullptr, end_get_module},
    {"cuModuleUnload", begin_unload},
    {"cuLibraryUnload", begin_unload},
    {"cuGraphInstantiate", nullptr, end_instantiate},
    {"cuGraphLaunch", begin_graph_launch},
    {"cuGraphExecGet"},
    {"cuGraphExec", begin_graph_change},
    {"cuGraphNodeSetEnabled", begin_graph_change},
};

void on_call(void* /*user*/, int /*domain*/, std::uint32_t /*id*/, const Call* call) {
  if (is_our_call) return;
  const std::string_view name = call->name;
  const auto* const handler =
      std::ranges::find_if(handlers, [&](const Handler& one) { return name.starts_with(one.start_of_name); });
  if (handler == std::end(handlers)) return;
  const auto handle = call->returning != 0 ? handler->after : handler->before;
  if (handle == nullptr) return;
  const std::lock_guard lock(mutex);
  is_our_call = true;
  // Our calls must not spoil a graph that another stream is capturing.
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  DRIVER(cuThreadExchangeStreamCaptureMode)(&mode);
  handle(*call);
  DRIVER(cuThreadExchangeStreamCaptureMode)(&mode);
  is_our_call = false;
}

// A framework that brings its own has loaded it by now.
void* open_cupti() {
  if (void* const library = loaded_library("libcupti.so")) return library;
  const char* const path = std::getenv(cupti_variable);
  return path != nullptr ? ::dlopen(path, RTLD_NOW) : nullptr;
}

void subscribe() {
  void* const cupti = open_cupti();
  if (cupti == nullptr) {
    return tell(
        Trouble{"CUPTI, through which kernels are watched, was not found. Install the toolkit's cuda-cupti "
                "package, or name a libcupti.so in CUSHRINK_CUPTI."});
  }
  auto* const join =
      reinterpret_cast<int (*)(void**, decltype(on_call)*, void*)>(real_dlsym()(cupti, "cuptiSubscribe"));
  auto* const enable = reinterpret_cast<int (*)(std::uint32_t, void*, int)>(real_dlsym()(cupti, "cuptiEnableDomain"));
  void* subscriber = nullptr;
  int error = join(&subscriber, on_call, nullptr);
  if (error == 0) error = enable(1, subscriber, driver_domain);
  if (error != 0)
    tell(Trouble{"CUPTI refused with error " + std::to_string(error) + ". Run the command without a profiler."});
}

}  // namespace
}  // namespace cushrink::capture

// NOLINTNEXTLINE(readability-identifier-naming): the name is CUDA's.
extern "C" int InitializeInjection() {
  static std::once_flag once;
  std::call_once(once, cushrink::capture::subscribe);
  return 1;
}
