#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace cushrink {

// If CUSHRINK_TIMELINE names a file, each span adds a line there when it ends: its start and length in seconds, and the
// command that was waited for.
class Span {
 public:
  explicit Span(const std::vector<std::string>& command) : command_(command) {}
  ~Span();
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;

 private:
  const std::vector<std::string>& command_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace cushrink
