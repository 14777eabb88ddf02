#pragma once

#include "oracle/fault/fault.h"
#include "source/syntax.h"

namespace cushrink {

// A change to the source that may remove a finding.
struct Repair {
  std::string summary;
  Edit edit;
  // The literal of the edit that is the repair itself. The others only make room for it. Empty if all of them count.
  std::string core;
};

// The source with the repair, which `undo` takes out again.
Source repaired(const Source& source, const Repair& repair);

// The likeliest first. `findings` are all that the run has, as one repair may have to serve several.
std::vector<Repair> repairs_for(const Syntax& syntax, const Finding& finding, const std::vector<Finding>& findings);
std::vector<Repair> race_repairs(const Syntax& syntax, const Finding& race, const std::vector<Finding>& findings);
// A statement that orders the two sides of a race, at each place where it could stand.
std::vector<Repair> at_each_place(const Syntax& syntax, const std::vector<Finding>& races, const std::string& summary,
                                  const std::string& statement);

// It removes no race, but may make the builds agree.
Repair make_volatile(const Syntax& syntax, const std::vector<Finding>& races);

struct Twin {
  Repair repair;
  std::vector<Finding> findings;  // That are left.
};

// Tries the repairs on the checker, and gives the one that leaves the fewest findings, if any removes the fault's and
// brings no other. Where the builds differ by the finding, they must agree after it.
std::optional<Twin> find_twin(Testbed& testbed, const Fault& fault);

// The nodes of the user's code that start on the line of the access, parents first.
Nodes nodes_at(const Syntax& syntax, const Access& access);

}  // namespace cushrink
