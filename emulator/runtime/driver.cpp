// This library is the driver too: it bears the name libcuda.so.1, so a program that is linked against that starts.
//
// The real runtime stays loaded behind us. Whatever we lack goes there, and the first thing that the real runtime,
// cuBLAS or any other CUDA library does is to load the driver. That is where a need for a GPU shows.

#include <dlfcn.h>
#include <sys/auxv.h>

#include <string_view>

#include "emulator/runtime/exports.h"

using namespace cushrink::runtime;

namespace {

// Some libraries look for the driver as soon as they are loaded, and do without. That is no call of the program's.
void refuse_unless_loading() {
  std::string outermost;
  bool is_loading = false;
  for (const HostStack::Frame& frame : HostStack::here().frames) {
    Dl_info info{};
    if (!dladdr(pointer_to(frame.instruction), &info)) continue;
    if (info.dli_sname && std::string_view(info.dli_sname).starts_with("cu")) outermost = info.dli_sname;
    is_loading = is_loading || address_of(info.dli_fbase) == getauxval(AT_BASE);
  }
  if (!outermost.empty() || !is_loading) needs_gpu("calls " + (outermost.empty() ? "a CUDA library" : outermost));
}

cudaError_t entry_point(const char* name, void** function, unsigned long long,
                        cudaDriverEntryPointQueryResult* result) {
  if (!name || !function) return fail(cudaErrorInvalidValue);
  *function = dlsym(RTLD_DEFAULT, name);
  if (result) *result = *function ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
  return cudaSuccess;
}

cudaError_t entry_point_by_version(const char* name, void** function, unsigned, unsigned long long flags,
                                   cudaDriverEntryPointQueryResult* result) {
  return entry_point(name, function, flags, result);
}

cudaError_t start(unsigned) { return cudaSuccess; }
cudaError_t device_at(int* device, int ordinal) { return ordinal == 0 ? answer(device, 0) : cudaErrorInvalidDevice; }
cudaError_t error_name(cudaError_t error, const char** name) { return answer(name, cudaGetErrorName(error)); }
cudaError_t error_text(cudaError_t error, const char** text) { return answer(text, cudaGetErrorString(error)); }

}  // namespace

extern "C" void* dlopen(const char* file, int mode) noexcept {
  static auto* const real = reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_NEXT, "dlopen"));
  if (!file || !std::string_view(file).starts_with("libcuda.so")) return real(file, mode);
  refuse_unless_loading();
  return real("/the emulator has no driver/libcuda.so", mode);  // So that dlerror has something to say.
}

CUSHRINK_EXPORT_BOTH(cudaGetDriverEntryPoint, entry_point, 4)
CUSHRINK_EXPORT_BOTH(cudaGetDriverEntryPointByVersion, entry_point_by_version, 5)

// The driver's errors and attributes have the runtime's numbers.
CUSHRINK_EXPORT(cuGetProcAddress_v2, entry_point_by_version, 5)
CUSHRINK_EXPORT(cuInit, start, 1)
CUSHRINK_EXPORT(cuDeviceGet, device_at, 2)
CUSHRINK_EXPORT(cuDeviceGetCount, cudaGetDeviceCount, 1)
CUSHRINK_EXPORT(cuDeviceGetAttribute, cudaDeviceGetAttribute, 3)
CUSHRINK_EXPORT(cuDriverGetVersion, cudaDriverGetVersion, 1)
CUSHRINK_EXPORT(cuGetErrorName, error_name, 2)
CUSHRINK_EXPORT(cuGetErrorString, error_text, 2)
