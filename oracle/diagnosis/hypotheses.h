#pragma once

#include <functional>
#include <optional>

#include "oracle/diagnosis/remedy.h"

// Reasons for which the builds of a program may differ though the checker finds nothing and the compiler is right.
namespace cushrink::cause {

struct Hypothesis {
  Cause cause;  // It holds if the probe makes the builds agree.
  Probe probe;
  std::function<void(Cause&)> refine;  // Then finds the line, and for advice a fix.
};

// One that is tested by making the change at all its sites. Nothing if there are none.
std::optional<Hypothesis> cured_by(Lab& lab, Remedy remedy, Cause cause);

// Each gives nothing if the program or its flags already rule it out.
std::optional<Hypothesis> conditional_code(Lab& lab);
std::optional<Hypothesis> contraction(Lab& lab);
std::optional<Hypothesis> fast_math(Lab& lab);
std::optional<Hypothesis> inline_ptx(Lab& lab);
std::optional<Hypothesis> restrict_aliasing(Lab& lab);
std::optional<Hypothesis> false_assumption(Lab& lab);
std::optional<Hypothesis> small_stack(Lab& lab);
std::optional<Hypothesis> host_optimisation(Lab& lab);

}  // namespace cushrink::cause
