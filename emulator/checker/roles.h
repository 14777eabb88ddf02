#pragma once

#include <unordered_map>

#include "emulator/checker/sites.h"

namespace cushrink::emulator {

// What a program does with the value that an instruction reads. It tells a flag from data.
struct Role {
  bool tested = false;   // It decides a branch.
  bool awaited = false;  // It decides whether the instruction runs again.
  bool guess = false;    // A compare-and-swap checks it.
  bool called = false;   // It is the address of a function.
};

// Follows values through registers, a frame's variables, and the arguments and results of calls.
class Roles {
 public:
  Role of(const Sites& sites, SiteId site);

 private:
  std::unordered_map<SiteId, Role> known_;
};

}  // namespace cushrink::emulator
