#pragma once

#include "oracle/run/testbed.h"

namespace cushrink {

// What the checker makes of both builds' PTX and of Clang's.
struct Check {
  std::vector<Finding> findings;
  RunEnd ending = RunEnd::unknown;  // Of the debug build.
  std::optional<Side> refused;      // The build whose launch asks for too much. It was checked as if it did not.
  bool complete = false;            // Both builds' PTX ran to its end.
  bool sanitized = false;           // So did Clang's.
  std::string gap;                  // Why it is not complete.
  std::vector<std::string> gaps;    // For the user: what was not checked, and why.
};

// The way in which the checker gets this view.
Way checked_way(View view);

// Those of a run's findings that count in this view.
std::vector<Finding> findings_in(View view, std::vector<Finding> findings);

// Adds those that are not there yet.
void merge_findings(std::vector<Finding>& known, std::vector<Finding> more);

Check check_every_view(Testbed& testbed);

}  // namespace cushrink
