#pragma once

namespace cushrink {

enum class ExitCode { success = 0, no_fault = 1, usage = 2, environment = 3, interrupted = 130 };

}  // namespace cushrink
