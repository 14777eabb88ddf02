#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "source/edit.h"

namespace cushrink {

// Something that a file defines outside any class or function.
struct Definition {
  enum class Kind { type, function, variable };

  Kind kind = Kind::variable;
  std::string scope;  // The named namespaces around it: "outer::inner::".
  std::string name;
  Range range;
  bool local = false;  // Another file may give the name to something else.
};

// Found from the tokens alone, so what a macro defines is missed.
std::vector<Definition> find_definitions(std::string_view text);

bool defines_main(std::string_view text);

}  // namespace cushrink
