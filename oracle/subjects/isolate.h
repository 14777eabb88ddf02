#pragma once

#include "oracle/fault/learn.h"
#include "oracle/launch/launch_testbed.h"
#include "source/slice.h"

namespace cushrink::launch {

// One kernel's code with a launch on which it has a fault. The slice carries the repair if the fault does.
struct Isolated {
  std::shared_ptr<LaunchWorkers> workers;
  Compiler compiler = Compiler::nvcc;
  Slice slice;
  TypedLaunch launch;
  LaunchLimits limits;
  std::shared_ptr<KernelCode> built;  // The code on which the fault was learnt.
  std::string note;                   // For the user: what was isolated.

  std::shared_ptr<KernelCode> code_of(const Slice& changed) const;
  std::shared_ptr<LaunchTestbed> testbed() const;
};

// A fault as it was learnt, with the source that its repair is of.
struct Unshrunk : Learnt {
  Source source;
};

struct Isolation {
  std::optional<Isolated> isolated;
  Unshrunk learnt;
  std::string failure;  // For the user: why there is none.
  std::string doubt;    // And then why the checker did not see all of the launch, if it did not.
};

// Slices the launch's kernel out of the program, and tries it alone until `is_wanted` takes its fault.
Isolation isolate(const std::shared_ptr<LaunchWorkers>& workers, const Source& program, Launch recorded,
                  const Lead& lead, const std::function<bool(const Fault&)>& is_wanted);

// The same with NVRTC alone, for another text of a kernel whose fault has a finding. It must lose nothing of the fault.
Isolation isolate_same_finding(const std::shared_ptr<LaunchWorkers>& workers, const Source& program, Launch launch,
                               const Fault& fault);

}  // namespace cushrink::launch
