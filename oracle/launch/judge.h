#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "oracle/interface/subject.h"
#include "oracle/launch/runs.h"

namespace cushrink::launch {

// Decides whether a kernel on a launch has the fault of an identity. Thread-safe.
//
// A slow guard is left to `thorough` until it first objects. From then on `quick` runs it too: what the passes
// proposed once they will propose again, and a roll-back costs more than the guard.
class Judge {
 public:
  Judge(LaunchWorkers& workers, Identity identity);

  const Identity& identity() const { return identity_; }
  Runs runs(KernelCode& code, const TypedLaunch& launch) const { return {workers_, identity_, code, launch}; }

  Verdict quick(Runs& runs) const;
  // Every guard, for what `quick` accepted.
  Verdict thorough(Runs& runs);
  // Makes the builds that `accepts` will ask for, side by side.
  void build_ahead(KernelCode& code) const;
  // Both, for a change to the launch alone. Left out are guards that cost a GPU worker, or only repeat a steady run.
  bool accepts(KernelCode& code, const TypedLaunch& launch) const;

  // A warm worker is scrubbed of what earlier candidates left, but not in every corner. So for an uninitialised value
  // only a new process can confirm that the GPU shows what the emulator does. That is left to the caller.
  bool needs_new_process() const;

  std::vector<std::string> guard_phrases() const;

 private:
  struct Guard;
  static const std::vector<Guard>& guards();

  Verdict look_for_fault(Runs& runs) const;
  template <typename Chosen>
  Verdict run_guards(Runs& runs, Chosen chosen, unsigned& objector) const;

  LaunchWorkers& workers_;
  Identity identity_;
  std::atomic<unsigned> in_quick_ = 0;  // A bit for each guard.
};

}  // namespace cushrink::launch
