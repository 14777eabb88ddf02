#pragma once

#include "oracle/launch/kernel_code.h"

namespace cushrink::launch {

// A candidate with the launch that its `main` makes. The launch has a refusal if the candidate does not compile.
struct Staged {
  Staged(Rig& rig, Compiler compiler, const Source& source, Harness read);

  Harness harness;
  KernelCode code;
  TypedLaunch launch;
};

}  // namespace cushrink::launch
