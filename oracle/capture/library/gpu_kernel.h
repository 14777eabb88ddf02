#pragma once

#include <cuda.h>

#include <memory>

#include "oracle/capture/library/watched_kernel.h"

// All of this is called under the lock of cupti.cpp.
namespace cushrink::capture {

// A module or a library was loaded from this, or is about to go.
void note_image(const void* handle, const void* image);
void note_image_file(const void* handle, const char* path);
void share_image(const void* module, const void* library);
void forget_image(const void* handle);

// A launch's arguments, in either of the driver's forms.
struct Arguments {
  void** parameters = nullptr;
  void** extra = nullptr;
};

class GpuKernel {
 public:
  // Of a CUfunction or a CUkernel, in the current context. Null unless cushrink wants it watched.
  static std::shared_ptr<GpuKernel> find(CUfunction handle);

  GpuKernel(const void* image, CUfunction function, CUmodule module, WatchedKernel watched);

  WatchedKernel& watched() { return watched_; }

  // Waits for the stream, and records the launch.
  void record(Configuration configuration, Arguments arguments, CUstream stream);

  // The function to launch in its place, with the variables' values on their way to it. Null if there is none.
  CUfunction begin_replacement(const Configuration& configuration, CUstream stream);
  void end_replacement(CUstream stream) const;

  bool comes_from(const void* image) const { return image == image_ || image == module_; }

 private:
  Parameters read_parameters(Arguments arguments) const;
  void copy_variables(bool to_replacement, CUstream stream) const;

  const void* image_;
  CUfunction function_;
  CUmodule module_;
  WatchedKernel watched_;
  CUmodule replacement_ = nullptr;
};

}  // namespace cushrink::capture
