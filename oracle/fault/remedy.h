#pragma once

#include <string>
#include <vector>

#include "source/source.h"

namespace cushrink {

// One kind of change to the source, and all the places where it can be made.
struct Remedy {
  struct Site {
    std::uint32_t offset = 0;  // What is blamed if this edit turns out to be needed.
    Edit edit;
  };

  std::string fix;          // Its summary as a fix. Empty if no user would want to keep the change.
  std::vector<Site> sites;  // In the order of the text.
  std::string prelude;      // Definitions that the edits use.
  bool release_only = false;
  bool is_due_everywhere = false;  // Each site is wrong as it stands, even if this run does not show it.

  // The change at the sites [first, last).
  Edit edit(std::size_t first, std::size_t last) const;
  Edit edit() const { return edit(0, sites.size()); }

  // Makes one site of those on one line of the user's.
  void join_lines(const Source& source);
};

// The edit with all that it inserts at one offset joined, in order. Source::apply makes equal insertions only once,
// which would lose the brackets of nested expressions.
Edit with_every_insertion(const Edit& edit);

}  // namespace cushrink
