#include "passes/values/observed.h"

namespace cushrink {

const Observed* observed(const Material& material, const Node& node) {
  const auto found = material.profile->find(node.range);
  return node.is_expression() && found != material.profile->end() ? &found->second : nullptr;
}

std::string only_value(const Material& material, const Node& node) {
  const Observed* seen = observed(material, node);
  return seen && seen->constant && is_replaceable(node) ? seen->first : "";
}

bool is_replaceable(const Node& node) {
  // What is inside parentheses goes with them.
  return !node.is(Kind::literal) && !node.flags.has_effects && !node.parent->is(Kind::parentheses);
}

}  // namespace cushrink
