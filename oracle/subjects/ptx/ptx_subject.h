#pragma once

#include <memory>
#include <optional>

#include "oracle/subjects/cuda_subject.h"
#include "oracle/subjects/ptx/ptx_fault.h"

namespace cushrink::ptx {

// A kernel that has only PTX, with a launch and what that shows.
struct PtxLaunch {
  std::shared_ptr<launch::LaunchWorkers> workers;
  Assembler assembler;
  Source source;
  NamedLaunch named;
  PtxFault fault;
};

// The fault's doubt says why, if the launch does not fit the kernel.
PtxLaunch examine_ptx(const capture::KernelText& text, Launch recorded, std::shared_ptr<launch::LaunchWorkers> workers);

// Candidates are PTX, and the launch shrinks in turn with them. A reproducer has a host program beside it.
Start start_with_ptx(PtxLaunch examined);
std::shared_ptr<CudaSubject> restore_ptx_subject(const Settings& settings, const nlohmann::json& identity);

}  // namespace cushrink::ptx
