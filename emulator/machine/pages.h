#pragma once

#include <cstddef>
#include <memory>

namespace cushrink::emulator {

struct ReleaseZeroed {
  std::size_t bytes = 0;
  void operator()(void* memory) const;
};

// Throws std::bad_alloc.
void* allocate_zeroed(std::size_t bytes);

// An array that starts as all zero bits. A large one costs only the pages that are touched.
template <typename T>
using Zeroed = std::unique_ptr<T[], ReleaseZeroed>;

template <typename T>
Zeroed<T> make_zeroed(std::size_t count) {
  return {static_cast<T*>(allocate_zeroed(count * sizeof(T))), ReleaseZeroed{count * sizeof(T)}};
}

}  // namespace cushrink::emulator
