#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "source/source.h"

namespace cushrink {

// The quick compilers accept more than nvcc. Their own headers declare more, so that one of the user's seems needless,
// and NVRTC only warns of a narrowing conversion in braces. This asks nvcc about each new set of #include lines and of
// such conversions, until it has built one program with them. `log` is the quick compiler's. Thread-safe.
class NvccCheck {
 public:
  using Refusal = std::optional<std::string>;

  // For a program that the search goes on from.
  void trust(const Source& candidate, const std::string& log = {});
  // `build` has nvcc build the candidate, and gives its message if it refuses.
  Refusal refusal(const Source& candidate, const std::string& log, const std::function<Refusal()>& build);

 private:
  std::mutex mutex_;
  std::set<std::string> trusted_;
};

}  // namespace cushrink
