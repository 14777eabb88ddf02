#pragma once

#include <mutex>
#include <set>

#include "oracle/launch/harness.h"
#include "oracle/launch/workers.h"

namespace cushrink::launch {

// Under NVRTC a header may declare more than it does under nvcc, so that another one seems needless. This asks nvcc
// about each new set of #include lines, until it has built one kernel with them. Thread-safe.
class IncludeCheck {
 public:
  explicit IncludeCheck(LaunchWorkers& workers) : workers_(workers) {}

  // For a program that the search goes on from.
  void trust(const Source& candidate);
  // nvcc's message, if it refuses the candidate's kernel.
  std::optional<std::string> refusal(const Source& candidate);

 private:
  LaunchWorkers& workers_;
  std::mutex mutex_;
  std::set<std::string> trusted_{""};
};

}  // namespace cushrink::launch
