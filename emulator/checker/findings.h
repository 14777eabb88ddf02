#pragma once

#include <map>
#include <optional>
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
  std::optional<bool> writes;  // For an instruction that both reads and writes, such as a copy.
};

Finding::Relation relation_of(ThreadId a, ThreadId b);

// Turns what the checker sees into a launch's findings, one for each kind and pair of lines. Of all the instances of a
// finding, the gravest is the one that is described.
class Findings {
 public:
  // As in Finding, for one instance.
  struct Traits {
    Finding::Detail detail = {};
    bool same_value = false;
    bool warning = false;
  };

  explicit Findings(Launch& launch) : launch_(launch) {}

  // Does nothing while the checker is off. `message` returns the text, and is called only for an instance that adds
  // something. Halts the launch if the request says so.
  template <typename Message>
  void report(Finding::Kind kind, Event event, Event other, const Message& message, Traits traits) {
    if (is_new(kind, event, other, traits)) add(describe(kind, event, other, message(), traits));
  }
  template <typename Message>
  void report(Finding::Kind kind, Event event, Event other, const Message& message) {
    report(kind, event, other, message, Traits{});
  }

  // The steps of `report`, for a caller that knows better where the fault lies.
  bool is_new(Finding::Kind kind, Event event, Event other, Traits traits);
  Finding describe(Finding::Kind kind, Event event, Event other, std::string message, Traits traits) const;
  void add(Finding finding);

  Site site_of(Event event) const;

 private:
  using SitePair = std::tuple<Finding::Kind, SiteId, SiteId>;
  using Lines = std::vector<std::pair<std::string, int>>;

  Launch& launch_;
  // These give places in the launch's findings.
  std::map<SitePair, std::size_t> by_sites_;
  std::map<std::tuple<Finding::Kind, Lines, Lines>, std::size_t> by_lines_;
  std::pair<const SitePair, std::size_t>* latest_ = nullptr;
};

}  // namespace cushrink::emulator
