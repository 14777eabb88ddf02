#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "oracle/interface/subject.h"
#include "oracle/launch/outcomes.h"
#include "oracle/subjects/ptx/ptx_kernel.h"

namespace cushrink::ptx {

// What makes the fault of a launch of PTX this fault and no other: a finding, or else a difference between the builds.
struct PtxFault {
  std::optional<Finding> finding;
  std::vector<Finding> findings;  // All that a candidate may have.
  Divergence symptom;
  bool by_fusing = false;         // The builds agree if no product is fused.
  bool checked = false;           // The checker saw all of the launch.
  std::optional<Side> witnessed;  // The build whose result is the emulator's.
  std::uint64_t budget = 0;       // In warp instructions.
  double gpu_seconds = 0;
  std::string doubt;  // What could not be looked at, as a clause.

  bool exists() const { return finding || symptom.exists(); }
  bool is_miscompile() const { return !finding && symptom.exists() && !by_fusing && witnessed; }
};

// The fault does not exist if the builds agree and the checker finds nothing. A launch that is too long for the
// emulator is first cut down to fewer blocks.
PtxFault learn_fault(PtxKernel& kernel, Launch& launch);

Verdict judge(const PtxFault& fault, PtxKernel& kernel, const Launch& launch);

// The slow guards: the difference shows every time, and the threads' order does not change the emulator's result.
Verdict guard(const PtxFault& fault, PtxKernel& kernel, const Launch& launch);

// The fault's two builds on the GPU.
Both<launch::Outcome> run_builds(const PtxFault& fault, PtxKernel& kernel, const Launch& launch);

void to_json(nlohmann::json& stored, const PtxFault& record);
void from_json(const nlohmann::json& stored, PtxFault& record);

}  // namespace cushrink::ptx
