#pragma once

#include "emulator/checker/findings.h"
#include "emulator/checker/ordering.h"

namespace cushrink::emulator {

// Finds two accesses to one location, one of them a write, that nothing orders and that are no way of signalling.
class Races : public Ordering {
 public:
  explicit Races(Launch& launch) : Ordering(launch), launch_(launch) {}

  // For a load, a store or an atomic operation.
  void access(const Context& context, const Instruction& instruction, Lanes lanes, Region& region,
              const PerLane<std::size_t>& offsets);

  struct Range {
    Region* region = nullptr;
    std::size_t offset = 0;
    std::size_t bytes = 0;
  };
  struct Manner {
    bool writes = false;
    Strength strength = Strength::plain;
    Time operation = 0;  // From `begin_operation`, for an asynchronous access.
  };
  // For any other access by one lane.
  void access(const Context& context, unsigned lane, Range range, Manner manner);
  // For a bulk copy's source. It accepts any thread's fence.proxy.async after the last store.
  void check_proxy_fence(const Context& context, unsigned lane, Range range);

 private:
  class Visit;

  bool pass_flag(const Context& context, const Instruction& instruction, unsigned lane, const std::byte* flag,
                 bool in_shared);

  Launch& launch_;
};

}  // namespace cushrink::emulator
