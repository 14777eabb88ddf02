#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "oracle/launch/messages.h"
#include "support/files.h"

namespace cushrink::launch {

// Has NVRTC precompile the directives that candidates begin with. With cooperative_groups.h, that is four fifths of a
// compilation. Left to itself, NVRTC would write a large file for every beginning that it sees, and keep them all.
class HeaderCache {
 public:
  // Changes nothing until the request's beginning has been seen often enough to pay.
  void apply_to(CompileRequest& request);

 private:
  struct Entry {
    std::uint64_t key = 0;  // Of the directives and the options.
    int uses = 0;
    std::optional<ScratchFolder> folder;
  };

  std::list<Entry> entries_;  // The latest first.
};

}  // namespace cushrink::launch
