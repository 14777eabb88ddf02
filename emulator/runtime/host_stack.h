#pragma once

#include <cstdint>
#include <vector>

#include "emulator/finding.h"

namespace cushrink::runtime {

// The calls that a thread of the host is in, the innermost first.
struct HostStack {
  struct Frame {
    std::uintptr_t instruction = 0;
    std::uintptr_t stack_pointer = 0;  // The frame's own variables lie between this and its caller's.

    bool operator==(const Frame&) const = default;
  };

  std::vector<Frame> frames;

  static HostStack here();

  // From the program's debug information, inlined calls included. Slow for an instruction that is new.
  std::vector<emulator::Location> lines() const;
};

}  // namespace cushrink::runtime
