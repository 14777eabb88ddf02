#pragma once

#include <cstddef>
#include <string_view>

namespace cushrink::emulator {

// The limits that differ between GPUs. They are Hopper's by default.
struct Architecture {
  int number = 90;                           // Of sm_90.
  std::size_t shared_bytes = 227 << 10;      // The most that a block can opt in to.
  std::size_t reserved_shared_bytes = 1024;  // What the system adds to each block's.
  int threads_per_multiprocessor = 2048;
  int blocks_per_multiprocessor = 32;

  std::size_t shared_bytes_per_multiprocessor() const { return shared_bytes + reserved_shared_bytes; }
  bool has_clusters() const { return number >= 90; }
};

// That of a module's `.target`. One that we do not know has the limits of the latest before it.
Architecture architecture_of(std::string_view ptx);

}  // namespace cushrink::emulator
