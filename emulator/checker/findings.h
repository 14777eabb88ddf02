#pragma once

#include <set>
#include <string>
#include <tuple>

#include "emulator/checker/history.h"
#include "emulator/finding.h"
#include "emulator/machine/rows.h"

namespace cushrink::emulator {

class Launch;

// A thread at a site.
struct Event {
  SiteId site = no_site;
  ThreadId thread = 0;
};

Finding::Relation relation_of(ThreadId a, ThreadId b);

// Turns what the checker sees into a launch's findings, one for each kind and pair of lines.
class Findings {
 public:
  explicit Findings(Launch& launch) : launch_(launch) {}

  // Does nothing while the checker is off. `message` returns the text, and is called only for a new pair of sites.
  // Halts the launch if the request says so.
  template <typename Message>
  void report(Finding::Kind kind, Event event, Event other, const Message& message) {
    if (is_new(kind, event.site, other.site)) add(describe(kind, event, other, message()));
  }

  // The steps of `report`, for a caller that knows better where the fault lies.
  bool is_new(Finding::Kind kind, SiteId site, SiteId other);
  Finding describe(Finding::Kind kind, Event event, Event other, std::string message) const;
  void add(Finding finding);

  Site site_of(Event event) const;

 private:
  using SitePair = std::tuple<Finding::Kind, SiteId, SiteId>;
  using Line = std::pair<std::string, int>;

  Launch& launch_;
  SitePair latest_;
  std::set<SitePair> seen_sites_;
  std::set<std::tuple<Finding::Kind, Line, Line>> seen_lines_;
};

}  // namespace cushrink::emulator
