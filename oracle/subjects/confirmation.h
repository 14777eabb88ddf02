#pragma once

#include <optional>
#include <string>

#include "oracle/capture/application.h"
#include "oracle/subjects/captured_case.h"

namespace cushrink {

struct Confirmation {
  std::optional<bool> cures_command;  // Nothing unless the command failed and the experiment could be made.
  std::string evidence;
  Behaviour behaviour;
};

// Runs the user's command with only this kernel replaced: by its twin if the fault has a repair, and else by its debug
// build.
Confirmation confirm(capture::Application& application, const capture::Capture& capture,
                     const capture::CapturedKernel& kernel, const CapturedCase& captured);

}  // namespace cushrink
