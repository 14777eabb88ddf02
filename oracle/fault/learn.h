#pragma once

#include "oracle/fault/repairs.h"
#include "oracle/run/checker.h"

namespace cushrink {

// What is known of a fault before a testbed is asked.
struct Lead {
  std::vector<Finding> findings;  // Of the user's program, the likeliest first.
  bool insists = false;           // The user chose the first of them.
  Divergence divergence;          // Of the user's program.
};

struct Learnt {
  Fault fault;
  std::optional<Repair> repair;  // Of the testbed's source.
};

// Finds the symptom, the finding that explains it and the cure. The fault does not exist if there is none of them.
Learnt learn(Testbed& testbed, const Check& check, const Lead& lead);

}  // namespace cushrink
