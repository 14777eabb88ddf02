#include <cuda.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>

#include "oracle/launch/worker/executor.h"
#include "oracle/launch/worker/library.h"

namespace cushrink::launch {
namespace {

const Library& driver() {
  static const Library library("libcuda.so.1");
  return library;
}

#define DRIVER(name) CUSHRINK_FUNCTION(driver(), name)

void require(CUresult result, const char* action) {
  if (result == CUDA_SUCCESS) return;
  const char* reason = "unknown error";
  DRIVER(cuGetErrorString)(result, &reason);
  throw EnvironmentError(fmt::format("the GPU failed to {}: {} (CUDA error {})", action, reason, int{result}));
}

// Whether a kernel can bring this about. Any other error is the machine's.
bool is_kernel_fault(CUresult result) {
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT || result == CUDA_ERROR_ASSERT ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

// Collects what kernels print, which the driver writes to standard output.
class CapturedOutput {
 public:
  CapturedOutput() { dup2(file_, STDOUT_FILENO); }
  ~CapturedOutput() {
    dup2(original_, STDOUT_FILENO);
    close(original_);
    close(file_);
  }

  std::string text() const {
    std::fflush(stdout);
    std::string text(lseek(file_, 0, SEEK_CUR), '\0');
    text.resize(std::max<ssize_t>(pread(file_, text.data(), text.size(), 0), 0));
    return text;
  }

 private:
  int original_ = dup(STDOUT_FILENO);
  int file_ = memfd_create("printed", 0);
};

class GpuExecutor final : public Executor {
 public:
  explicit GpuExecutor(CUmodule module) : module_(module) {}
  ~GpuExecutor() override {
    for (const CUdeviceptr allocation : allocations_) DRIVER(cuMemFree)(allocation);
    DRIVER(cuModuleUnload)(module_);
  }

  std::uint64_t allocate(std::size_t size) override {
    CUdeviceptr address = 0;
    require(DRIVER(cuMemAlloc)(&address, size), "allocate a launch's buffer");
    allocations_.push_back(address);
    // What the last candidate left here must not decide this one's verdict.
    require(DRIVER(cuMemsetD8)(address, 0, size), "clear a launch's buffer");
    return address;
  }
  std::uint64_t address_of(const emulator::Variable& variable) override {
    CUdeviceptr address = 0;
    DRIVER(cuModuleGetGlobal)(&address, nullptr, module_, variable.name.c_str());
    return address;
  }
  void write(std::uint64_t address, std::span<const std::byte> bytes) override {
    require(DRIVER(cuMemcpyHtoD)(address, bytes.data(), bytes.size()), "take a launch's input");
  }
  void read(std::uint64_t address, std::span<std::byte> bytes) override {
    require(DRIVER(cuMemcpyDtoH)(bytes.data(), address, bytes.size()), "return a launch's result");
  }

  Outcome launch(const emulator::Kernel& kernel, const Launch& placed) override {
    CUfunction function = nullptr;
    if (DRIVER(cuModuleGetFunction)(&function, module_, kernel.name.c_str()) != CUDA_SUCCESS) {
      return {.end = Outcome::End::unsupported, .detail = "the driver does not load the kernel"};
    }
    const auto shared = static_cast<int>(placed.dynamic_shared_bytes);
    if (shared > 0) DRIVER(cuFuncSetAttribute)(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared);
    set_stack_limit(placed.stack_limit);
    std::vector<void*> parameters;
    parameters.reserve(placed.parameters.size());
    for (const Bytes& parameter : placed.parameters) parameters.push_back(const_cast<std::byte*>(parameter.data()));

    const CapturedOutput output;
    const CUresult started = start(function, placed, parameters.data());
    const CUresult ended = DRIVER(cuCtxSynchronize)();
    if (is_kernel_fault(ended)) return {.end = Outcome::End::fault, .error = ended};
    require(ended, "run a kernel");
    if (started != CUDA_SUCCESS) return {.end = Outcome::End::launch_failed, .error = started};
    return {.printed = output.text()};
  }

 private:
  static CUresult start(CUfunction function, const Launch& placed, void** parameters) {
    std::vector<CUlaunchAttribute> attributes;
    if (placed.cooperative) attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {.cooperative = 1}});
    if (const auto [x, y, z] = placed.cluster; placed.cluster.count() > 1)
      attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value = {.clusterDim = {x, y, z}}});
    const CUlaunchConfig config{placed.grid.x,
                                placed.grid.y,
                                placed.grid.z,
                                placed.block.x,
                                placed.block.y,
                                placed.block.z,
                                static_cast<unsigned>(placed.dynamic_shared_bytes),
                                nullptr,
                                attributes.data(),
                                static_cast<unsigned>(attributes.size())};
    return DRIVER(cuLaunchKernelEx)(&config, function, parameters, nullptr);
  }

  // The driver raises the limit for a kernel with a large frame, and leaves it so.
  static void set_stack_limit(std::size_t limit) {
    std::size_t present = 0;
    DRIVER(cuCtxGetLimit)(&present, CU_LIMIT_STACK_SIZE);
    if (present != limit) require(DRIVER(cuCtxSetLimit)(CU_LIMIT_STACK_SIZE, limit), "set the stack size");
  }

  CUmodule module_;
  std::vector<CUdeviceptr> allocations_;
};

}  // namespace

void open_gpu(int ordinal) {
  CUdevice device = 0;
  CUcontext context = nullptr;
  require(DRIVER(cuInit)(0), "start");
  require(DRIVER(cuDeviceGet)(&device, ordinal), "start");
  require(DRIVER(cuDevicePrimaryCtxRetain)(&context, device), "create a context");
  require(DRIVER(cuCtxSetCurrent)(context), "create a context");
}

Outcome run_on_gpu(RunRequest request) {
  const auto module = std::make_shared<const emulator::Module>(request.code.ptx);
  // A candidate can declare a variable of any size.
  constexpr std::size_t most_variable_bytes = std::size_t{4} << 30;
  std::size_t variable_bytes = 0;
  for (const emulator::Variable& variable : module->variables()) variable_bytes += variable.size;
  CUmodule loaded = nullptr;
  const auto load = [&](const void* image) { return DRIVER(cuModuleLoadData)(&loaded, image) == CUDA_SUCCESS; };
  // As in a whole program, code for an older GPU runs from its PTX.
  if (variable_bytes > most_variable_bytes || !(load(request.code.cubin.data()) || load(request.code.ptx.c_str()))) {
    require(DRIVER(cuCtxSynchronize)(), "load a kernel");
    return {.end = Outcome::End::unsupported, .detail = "the driver does not load the kernel"};
  }
  GpuExecutor executor(loaded);
  return execute(executor, module, std::move(request.launch));
}

}  // namespace cushrink::launch
