#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracle/diagnosis/lab.h"

namespace cushrink::cause {

// One kind of change to the source, and all the places where it can be made.
struct Remedy {
  struct Site {
    std::uint32_t offset = 0;  // What is blamed if this edit turns out to be needed.
    Edit edit;
  };

  std::string label;        // For the evidence: "Without __restrict__".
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

// The index of a site that matters: the builds agree with the change made up to there, and not without that site.
// Nothing if they differ even with every site changed. `known_to_cure` spares that experiment.
std::optional<std::size_t> find_needed_site(Lab& lab, const Remedy& remedy, bool known_to_cure);

// Sets the cause's line to such a site, and for advice adds the change as a fix.
void locate(Lab& lab, Remedy remedy, bool known_to_cure, Cause& cause);

}  // namespace cushrink::cause
