#pragma once

#include <mutex>
#include <set>

#include "oracle/launch/workers.h"

namespace cushrink::launch {

// NVRTC accepts more than nvcc. A header may declare more there, so that another one seems needless, and a narrowing
// conversion in braces only gets a warning. This asks nvcc about each new set of #include lines and of such
// conversions, until it has built one kernel with them. `log` is NVRTC's. Thread-safe.
class NvccCheck {
 public:
  explicit NvccCheck(LaunchWorkers& workers) : workers_(workers) {}

  // For a program that the search goes on from.
  void trust(const Source& candidate, const std::string& log);
  // nvcc's message, if it refuses the candidate's kernel.
  std::optional<std::string> refusal(const Source& candidate, const std::string& log);

 private:
  LaunchWorkers& workers_;
  std::mutex mutex_;
  std::set<std::string> trusted_{""};
};

}  // namespace cushrink::launch
