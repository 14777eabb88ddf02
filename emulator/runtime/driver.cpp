// The real runtime stays loaded behind this one. Whatever this one lacks goes there, and the first thing that the real
// runtime, cuBLAS or any other CUDA library does is to load the driver. That is where a need for a GPU shows.

#include <dlfcn.h>
#include <execinfo.h>

#include <array>
#include <string_view>

#include "emulator/runtime/runtime.h"

using namespace cushrink::runtime;

namespace {

// The outermost function of a CUDA library on the stack: the one that the program called.
std::string library_call() {
  std::array<void*, 64> frames{};
  std::string name = "a CUDA library";
  for (void* frame : std::span(frames.data(), backtrace(frames.data(), frames.size()))) {
    Dl_info info{};
    if (dladdr(frame, &info) && info.dli_sname && std::string_view(info.dli_sname).starts_with("cu"))
      name = info.dli_sname;
  }
  return name;
}

}  // namespace

extern "C" {

void* dlopen(const char* file, int mode) noexcept {
  if (file && std::string_view(file).starts_with("libcuda.so")) needs_gpu("calls " + library_call());
  return reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_NEXT, "dlopen"))(file, mode);
}

int cuInit(unsigned) { needs_gpu("calls the driver API"); }
}
