#pragma once

#include <functional>
#include <string>
#include <vector>

#include "oracle/capture/application.h"
#include "oracle/subjects/investigation.h"
#include "oracle/subjects/ptx/ptx_subject.h"

namespace cushrink {

// What the launches of a capture show.
struct CapturedCase {
  Case found;  // Without a fault, its summary says what was looked at.
  std::shared_ptr<const ptx::PtxLaunch>
      ptx;  // For a kernel that has only PTX. Of `found`, only the examination is set.
  std::vector<std::pair<std::string, Source>> originals;
  std::vector<std::string> evidence;  // From the user's own command.
};

// Tries each kernel's launches alone until one has a fault. If the application is at hand, its command is run again
// with that kernel cured, and a fault whose cure does not end the command's failure is only the second choice. So is
// one of rounding, or a race that is probably harmless.
CapturedCase investigate_capture(const capture::Capture& capture, const Settings& settings,
                                 capture::Application* application, const OnStep& on_step);

Start start_of(const CapturedCase& investigated);

}  // namespace cushrink
