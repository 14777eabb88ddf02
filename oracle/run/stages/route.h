#pragma once

#include <optional>
#include <string>

#include "oracle/run/stages/failure.h"
#include "oracle/run/stages/plan.h"
#include "oracle/toolchain/settings.h"

namespace cushrink::compilation {

// How far nvcc takes a file.
enum class Extent {
  device,   // -cubin
  object,   // -c
  program,  // As the flags say.
};

Plan plan_for(const Settings& settings, Side side, Extent extent, const std::string& file_name);

struct Ending {
  std::optional<CompilerFailure> failure;
  std::size_t steps = 0;  // That were run, the failing one included.
  Seconds time{};
};

// Runs the plan on the text in a scratch folder, up to the first step that fails. The limit is for each step.
Ending follow(const Plan& plan, const std::string& text, Seconds time_limit);

}  // namespace cushrink::compilation
