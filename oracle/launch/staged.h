#pragma once

#include "oracle/launch/kernel_code.h"

namespace cushrink::launch {

// A candidate with the launch that its `main` makes. The launch has a refusal if the candidate does not compile.
struct Staged {
  Staged(LaunchWorkers& workers, Compiler compiler, const Source& source, Harness read);

  Harness harness;
  KernelCode code;
  TypedLaunch launch;
};

}  // namespace cushrink::launch
