#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "source/edit.h"

namespace cushrink {

// What one expression did in a run of the debug build, over all threads. Values are C++ literals of the promoted type
// ("7u", "-3", "0.5f", "true"), or empty where none exists (a pointer, a NaN).
struct Observed {
  std::uint64_t runs = 0;
  std::string first;
  std::string last;
  bool constant = true;
};

// By the range of each watched expression: the scalar rvalues in device functions, conditions included.
using Profile = std::map<Range, Observed>;

}  // namespace cushrink
