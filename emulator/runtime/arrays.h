#pragma once

#include <algorithm>

#include "emulator/runtime/runtime.h"

// Plain rows in device memory.
struct cudaArray {
  void* data = nullptr;
  cudaChannelFormatDesc format{};
  cudaExtent extent{};  // In elements. A dimension that it lacks is 0.
  unsigned flags = 0;

  std::size_t element_bytes() const { return (format.x + format.y + format.z + format.w) / 8; }
  std::size_t row_bytes() const { return extent.width * element_bytes(); }
  std::size_t rows() const { return std::max<std::size_t>(extent.height, 1); }
  std::size_t layers() const { return std::max<std::size_t>(extent.depth, 1); }
};
