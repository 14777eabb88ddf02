#pragma once

#include <optional>

#include "oracle/capture/capture.h"
#include "reducer/job/job.h"

namespace cushrink {

// The folder that the options' own build starts in, if they have one. Throws UsageError if the inputs are no project.
std::optional<std::filesystem::path> project_to_build(const JobOptions& options);

// Watches the command, and leaves a capture in the options' folder. Returns it as it was read back from there.
capture::Capture capture_command(const JobOptions& options, const Listener& listener = {});

}  // namespace cushrink
