#include "emulator/machine/pages.h"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace cushrink::emulator {

constexpr std::size_t mapped_from = 128 << 10;

void* allocate_zeroed(std::size_t bytes) {
  void* const memory = bytes < mapped_from ? std::calloc(bytes + 1, 1)
                                           : mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == nullptr || memory == MAP_FAILED) throw std::bad_alloc();
  return memory;
}

void ReleaseZeroed::operator()(void* memory) const {
  if (bytes < mapped_from) {
    std::free(memory);
  } else {
    munmap(memory, bytes);
  }
}

}  // namespace cushrink::emulator
