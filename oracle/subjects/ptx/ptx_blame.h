#pragma once

#include <optional>
#include <string>

#include "oracle/subjects/ptx/ptx_fault.h"

namespace cushrink::ptx {

struct BlamedInstruction {
  std::string text;
  Origin origin;
};

// Hides the results of ever more instructions from ptxas, from the first on, and gives the one that makes the builds
// agree. Loads and moves are left in sight: hiding an operand would cure the fault without being its place.
std::optional<BlamedInstruction> blame_instruction(const PtxFault& fault, const PtxKernel& kernel,
                                                   const Assembler& assembler, const Launch& launch);

}  // namespace cushrink::ptx
