#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "oracle/fault/fault.h"
#include "oracle/interface/subject.h"

namespace cushrink {

// Decides whether a testbed's program has a fault, by one table of guards. Thread-safe.
//
// A slow guard is left to `thorough` until it first objects. From then on `quick` runs it too: what the passes proposed
// once they will propose again, and a roll-back costs more than the guard.
class Guards {
 public:
  explicit Guards(Fault fault) : fault_(std::move(fault)) {}

  const Fault& fault() const { return fault_; }

  Verdict quick(Testbed& testbed) const;
  // Every guard, side by side.
  Verdict thorough(Testbed& testbed);
  // For a change to a launch alone. Left out are the guards of the code, and those that cost a GPU process.
  Verdict on_data(Testbed& testbed) const;

  // For a program that passed every guard and is now the best. The twin may have the original's other faults, but one
  // that this twin has lost may not come back: what the passes put on its line would be a new fault.
  void tighten(Testbed& testbed);

  // Whether some guard can only be run on a whole program.
  bool need_program(const Settings& settings) const;
  // For the report: one for each guard in force.
  std::vector<std::string> phrases(const Settings& settings) const;

 private:
  std::shared_ptr<const Fault> in_force() const;

  Fault fault_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Fault> tightened_ = std::make_shared<Fault>(fault_);
  std::atomic<unsigned> promoted_ = 0;  // A bit for each guard.
};

}  // namespace cushrink
