#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "source/tokens.h"

namespace cushrink {

struct Progress {
  std::string stage;  // "examining", "isolating", "reducing", "verifying", "diagnosing".
  std::string pass;   // While reducing. Otherwise what the stage is waiting for.
  Size before;
  Size now;
  std::size_t candidates = 0;  // Judged so far.
  double candidates_per_second = 0;
  double seconds = 0;
};

// How a job talks to its user. Calls come from any thread, one at a time.
struct Listener {
  // At each new stage, and about five times a second.
  std::function<void(const Progress&)> progress = [](const Progress&) {};
  // Something to say once: which device was taken, why no launch could be isolated, a diff that was asked for.
  std::function<void(const std::string&)> note = [](const std::string&) {};
};

}  // namespace cushrink
