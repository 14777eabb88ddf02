#pragma once

#include <span>
#include <vector>

#include "oracle/diagnosis/lab.h"

// What is left to say when the checker finds nothing and no hypothesis holds.
namespace cushrink::cause {

// The experiments that tell NVVM from ptxas.
std::vector<Probe> stage_probes(const Lab& lab);

// A miscompile if the evidence allows it, given the results of those experiments, and otherwise unknown.
Cause blame_compiler(Lab& lab, std::span<const ExperimentResult> stage_results);

// Adds the optimisation levels and limits under which the builds agree.
void try_other_flags(Lab& lab, Cause& cause);
// Where cores would idle, starts those experiments before it is known whether they are wanted.
std::future<void> try_other_flags_ahead(Lab& lab);

}  // namespace cushrink::cause
