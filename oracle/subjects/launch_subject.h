#pragma once

#include "oracle/launch/staged.h"
#include "oracle/subjects/cuda_subject.h"
#include "oracle/subjects/isolate.h"

namespace cushrink::launch {

// What a launch's candidates are judged by.
struct LaunchIdentity {
  Fault fault;
  Compiler compiler = Compiler::nvcc;
  LaunchLimits limits;
  Surroundings surroundings;
};

// Judges candidates in the form that harness.h describes.
std::shared_ptr<CudaSubject> make_launch_subject(std::shared_ptr<LaunchWorkers> workers, LaunchIdentity identity);

std::shared_ptr<CudaSubject> restore_launch_subject(const Settings& settings, const nlohmann::json& identity);

// Shrinks the launch as data and writes a `main` for it. Without a subject, the note says why that lost the fault.
Start start_with_launch(Isolated isolated, const Fault& fault, const Source& program);

}  // namespace cushrink::launch
