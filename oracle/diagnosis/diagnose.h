#pragma once

#include "oracle/diagnosis/cause.h"
#include "oracle/subjects/investigation.h"

namespace cushrink {

// What the case shows with no further experiment. It never convicts the compiler of a miscompile.
Cause first_verdict(const Case& investigated);

// Names the cause, finds its line, and tries fixes on the user's program.
Cause diagnose(const Case& investigated);

// A reduced launch often tells what the original could not: the line, or that nothing but the compiler is left.
// `original` is how the user's program diverges.
bool is_worth_reconsidering(const Cause& cause);
void reconsider(Cause& cause, const Divergence& original, Testbed& launch);

}  // namespace cushrink
