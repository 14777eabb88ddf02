#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "emulator/device.h"
#include "emulator/runtime/host_stack.h"
#include "emulator/runtime/order.h"

namespace cushrink::runtime {

// What one piece of work did to memory.
struct Effect {
  // Whole pages that the host can reach too.
  struct Pages {
    emulator::Address begin = 0;
    emulator::Address end = 0;
    bool written = false;
  };

  std::string actor;   // For a message: "a copy".
  std::string kernel;  // Mangled. Empty for other work, whose footprint has no sites.
  std::uint64_t launch = 0;
  HostStack caller;
  emulator::Footprint footprint;
  bool signals_host = false;  // The host may learn from a flag that its results are ready.
  std::vector<Pages> host_pages;
  Ticket ticket;
};

// Remembers the work that the host has not waited for, and reports what conflicts with it.
class StreamRaces {
 public:
  // `after` covers the work that is ordered before this.
  void add(Effect effect, const Clock& after);
  void forget(const Clock& complete);
  // Whether the access that this thread of the host is making is a race.
  bool check_host(emulator::Address address, std::size_t size, bool writes) const;

  // Unsorted, and they may overlap.
  std::vector<Effect::Pages> host_pages() const;

 private:
  std::map<Strand, std::deque<Effect>> effects_;  // None is empty.
};

}  // namespace cushrink::runtime
