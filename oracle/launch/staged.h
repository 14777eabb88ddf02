#pragma once

#include <memory>

#include "oracle/launch/kernel_code.h"

namespace cushrink::launch {

// What a candidate's `main` takes from outside its text.
struct Surroundings {
  std::size_t stack_limit = Launch().stack_limit;
  std::size_t most_bytes = 64 << 20;  // That it may allocate.
  emulator::Dim3 cluster;
  bool cooperative = false;
  DataFiles files;
};

// A candidate with the launch that its `main` makes. The launch has a refusal if the candidate does not compile.
struct Staged {
  Harness harness;  // Of the source, not of the twin.
  std::shared_ptr<KernelCode> code;
  TypedLaunch launch;
};

// `code` is the candidate's, if it has builds already.
Staged stage_candidate(LaunchWorkers& workers, Compiler compiler, const Source& candidate,
                       const Surroundings& surroundings = {}, std::shared_ptr<KernelCode> code = nullptr);

void to_json(nlohmann::json& stored, const Surroundings& record);
void from_json(const nlohmann::json& stored, Surroundings& record);

}  // namespace cushrink::launch
