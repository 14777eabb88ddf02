#include "oracle/capture/library/gpu_kernel.h"

#include <execinfo.h>

#include <array>

#include "oracle/capture/library/connection.h"
#include "oracle/capture/library/driver.h"

namespace cushrink::capture {
namespace {

// Never destroyed, because the application's own destructors still call CUDA.
auto& images = *new std::map<const void*, Image>;
auto& kernels = *new std::map<std::pair<CUcontext, CUfunction>, std::shared_ptr<GpuKernel>>;

// The nearest caller that is not a part of CUDA or of us.
std::string launching_binary() {
  std::array<void*, 48> frames{};
  for (const void* frame : std::span(frames.data(), ::backtrace(frames.data(), frames.size()))) {
    std::string path = binary_at(frame);
    const std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
    const auto is_named = [&](std::string_view start) { return name.starts_with(start); };
    const std::array ours{"libcuda.", "libcudart", "libcupti", "libcushrink-"};
    if (!path.empty() && std::ranges::none_of(ours, is_named)) return path;
  }
  return {};
}

std::shared_ptr<GpuKernel> meet(CUfunction handle) {
  CUfunction function = handle;
  CUmodule module = nullptr;
  const void* image = nullptr;
  if (DRIVER(cuFuncGetModule)(&module, function) != CUDA_SUCCESS) {
    auto* const kernel = reinterpret_cast<CUkernel>(handle);
    if (DRIVER(cuKernelGetFunction)(&function, kernel) != CUDA_SUCCESS) return nullptr;
    DRIVER(cuFuncGetModule)(&module, function);
    CUlibrary library = nullptr;
    if (auto* const get = reinterpret_cast<CUresult (*)(CUlibrary*, CUkernel)>(driver_function("cuKernelGetLibrary")))
      get(&library, kernel);
    image = library;
  }
  if (!images.contains(image)) image = module;
  const char* name = nullptr;
  if (driver_function("cuFuncGetParamInfo") == nullptr) {
    tell(Trouble{"The driver is too old to tell a kernel's parameters. Capturing needs that of CUDA 12.4 or later."});
    return nullptr;
  }
  if (DRIVER(cuFuncGetName)(&name, function) != CUDA_SUCCESS) return nullptr;
  // The runtime loads its modules past CUPTI.
  WatchedKernel watched({name, images.contains(image) ? images.at(image) : Image{.binary = launching_binary()}});
  if (!watched.orders().kernel) return nullptr;
  return std::make_shared<GpuKernel>(image, function, module, std::move(watched));
}

const std::byte* packed_arguments(void** extra) {
  for (; extra != nullptr && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) return static_cast<const std::byte*>(extra[1]);
  }
  return nullptr;
}

}  // namespace

void note_image(const void* handle, const void* image) {
  const auto* const start = static_cast<const char*>(image);
  Image noted{.binary = binary_at(image)};
  if (noted.binary.empty()) noted.identity = image_identity(start);
  // No binary format begins with this much text.
  if (const std::string_view text = start; text.find(".version") != std::string_view::npos) noted.ptx = text;
  images[handle] = std::move(noted);
}

void note_image_file(const void* handle, const char* path) {
  images[handle] = {.binary = *path == '/' ? path : current_folder() + '/' + path};
}

void share_image(const void* module, const void* library) {
  if (images.contains(library)) images[module] = images.at(library);
}

void forget_image(const void* handle) {
  images.erase(handle);
  // Its kernels' handles may be used again, and nothing says which of those that are not watched were its own.
  std::erase_if(kernels, [&](const auto& entry) { return !entry.second || entry.second->comes_from(handle); });
}

std::shared_ptr<GpuKernel> GpuKernel::find(CUfunction handle) {
  CUcontext context = nullptr;
  DRIVER(cuCtxGetCurrent)(&context);
  const auto [entry, is_new] = kernels.try_emplace({context, handle});
  if (is_new && handle != nullptr) entry->second = meet(handle);
  return entry->second;
}

GpuKernel::GpuKernel(const void* image, CUfunction function, CUmodule module, WatchedKernel watched)
    : image_(image), function_(function), module_(module), watched_(std::move(watched)) {}

Parameters GpuKernel::read_parameters(Arguments arguments) const {
  const std::byte* const packed = packed_arguments(arguments.extra);
  Parameters parameters;
  if (arguments.parameters == nullptr && packed == nullptr) return parameters;
  std::size_t offset = 0;
  std::size_t size = 0;
  while (DRIVER(cuFuncGetParamInfo)(function_, parameters.size(), &offset, &size) == CUDA_SUCCESS) {
    const auto* const bytes = arguments.parameters == nullptr
                                  ? packed + offset
                                  : static_cast<const std::byte*>(arguments.parameters[parameters.size()]);
    parameters.emplace_back(bytes, bytes + size);
  }
  return parameters;
}

void GpuKernel::record(Configuration configuration, Arguments arguments, CUstream stream) {
  if (DRIVER(cuStreamSynchronize)(stream) != CUDA_SUCCESS) return;
  DRIVER(cuCtxGetLimit)(&configuration.stack_limit, CU_LIMIT_STACK_SIZE);
  watched_.record(configuration, read_parameters(arguments), GpuMemory(module_));
}

CUfunction GpuKernel::begin_replacement(const Configuration& configuration, CUstream stream) {
  const std::optional<Replacement>& wanted = watched_.orders().replacement;
  if (!wanted) return nullptr;
  if (replacement_ == nullptr) DRIVER(cuModuleLoadData)(&replacement_, wanted->cubin.data());
  CUfunction function = nullptr;
  if (replacement_ == nullptr || DRIVER(cuModuleGetFunction)(&function, replacement_, wanted->kernel.c_str()) != 0) {
    tell(Trouble{"The driver did not load the kernel's replacement."});
    return nullptr;
  }
  DRIVER(cuFuncSetAttribute)
  (function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(configuration.dynamic_shared_bytes));
  copy_variables(true, stream);
  return function;
}

void GpuKernel::end_replacement(CUstream stream) const {
  if (replacement_ != nullptr) copy_variables(false, stream);
}

void GpuKernel::copy_variables(bool to_replacement, CUstream stream) const {
  for (const auto& [name, new_name] : watched_.orders().replacement->variables) {
    protocol::MemoryRange from = GpuMemory(module_).variable(name.c_str());
    protocol::MemoryRange to = GpuMemory(replacement_).variable(new_name.c_str());
    if (!to_replacement) std::swap(from, to);
    if (from.size != 0 && from.size == to.size) DRIVER(cuMemcpyDtoDAsync)(to.address, from.address, to.size, stream);
  }
}

}  // namespace cushrink::capture
