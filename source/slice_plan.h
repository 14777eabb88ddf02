#pragma once

#include <string>
#include <vector>

#include "source/slice.h"

namespace cushrink {

// What the Clang worker answers: a Slice as plain data, with the replacements that make its source from the whole text.
// Every range is one of the whole text.
struct SlicePlan {
  struct Cut {
    Range range;
    std::vector<Snippet::Piece> text;
  };

  std::vector<Cut> cuts;
  std::string name;
  std::vector<NamedValue> parameters;
  std::vector<DeviceVariable> variables;
  std::vector<TypeLayout> types;
  std::size_t result = 0;
  std::size_t self = 0;
};

}  // namespace cushrink
