#pragma once

#include <optional>

#include "passes/pass.h"
#include "passes/scopes.h"

namespace cushrink {

// Puts the bodies of functions, methods and lambdas in the place of their calls. It gives nothing where the program
// might then do something else.
class Inliner {
 public:
  explicit Inliner(const Material& material) : material_(material), scopes_(*material.syntax) {}

  static bool is_one_expression(const Node& function);

  std::optional<Edit> inline_call(const Node& call);
  // All calls, and the function goes.
  std::optional<Edit> inline_everywhere(const Node& function);

 private:
  const Material& material_;
  Scopes scopes_;
};

}  // namespace cushrink
