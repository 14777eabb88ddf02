#pragma once

#include "oracle/run/comparison.h"

namespace cushrink {

// What an examination keeps for experiments, recording and the program subject.
class Builds {
 public:
  Both<Executable> executables;
  Baseline baseline;
  Both<Run> runs;                               // A pair that shows the divergence, if there is one.
  std::optional<std::uint64_t> finding_launch;  // In which the first finding showed.
  bool sanitized = false;                       // Clang's instrumented code ran to the end.
  bool emulator_agrees = false;                 // It gives the GPU's result for the sound build.
  Both<bool> steady;  // All runs of the build agreed, so that the one above can stand for another.
  bool ran = true;    // Otherwise a compiler failed or made no executable, and only `executables` is filled in.
};

// The build that does not fail, or else the debug build.
inline Side sound_side(const Divergence& divergence) { return other(divergence.failing.value_or(Side::release)); }

}  // namespace cushrink
