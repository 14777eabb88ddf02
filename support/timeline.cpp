#include "support/timeline.h"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>

#include "support/process.h"

namespace cushrink {
namespace {

const auto program_start = std::chrono::steady_clock::now();

}  // namespace

Span::~Span() {
  const char* file = std::getenv("CUSHRINK_TIMELINE");
  if (file == nullptr) return;
  std::ofstream(file, std::ios::app) << fmt::format("{:.3f} {:.3f} {}\n", Seconds(start_ - program_start).count(),
                                                    Seconds(std::chrono::steady_clock::now() - start_).count(),
                                                    shell_join(command_));
}

}  // namespace cushrink
