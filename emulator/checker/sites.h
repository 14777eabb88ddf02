#pragma once

#include <map>
#include <vector>

#include "emulator/finding.h"
#include "emulator/machine/rows.h"
#include "emulator/ptx/code.h"

namespace cushrink::emulator {

// Numbers the instructions once for each chain of calls that reaches them, so that a whole call stack fits in the
// shadow of a memory word.
class Sites {
 public:
  struct Entry {
    SiteId first;
    SiteId call;
    const Module::Code* code;
    const Body* body;
  };

  // The site of a body's first instruction when it is called from `call`. The others follow it.
  SiteId enter(const Module::Code& code, const Body& body, SiteId call);

  std::vector<Location> stack(SiteId site) const;
  const Instruction& instruction(SiteId site) const;
  // Whether `later` stands after `earlier` in the text, and on every way from there to the kernel's end.
  bool always_follows(SiteId earlier, SiteId later) const;

  const Entry& entry_of(SiteId site) const;

 private:
  std::vector<Entry> entries_;
  std::map<std::pair<SiteId, const Body*>, SiteId> firsts_;
  SiteId next_ = 1;
};

}  // namespace cushrink::emulator
