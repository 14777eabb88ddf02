#pragma once

#include "cli/exit_code.h"
#include "cli/invocation.h"

namespace cushrink {

// Does what was asked and prints the result. Throws UsageError, EnvironmentError and Stopped.
ExitCode perform(const Invocation& invocation);

}  // namespace cushrink
