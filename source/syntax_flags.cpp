#include "source/syntax_draft.h"

namespace cushrink {
namespace {

bool is_function(const Node& node) { return node.is({Kind::function, Kind::lambda}); }

// The write stays inside the call that makes it.
bool writes_own_variable(const Node& write) {
  if (!write.is({Kind::assignment, Kind::unary}) || write.flags.is_overloaded || write.children.empty()) return false;
  const Node* place = write.children.front();
  while (!place->children.empty()) {
    const Node* whole = place->children.front();
    const bool selects = (place->is(Kind::subscript) && whole->type.kind == Type::Kind::array) ||
                         (place->is(Kind::member) && !place->flags.is_arrow && !place->type.is_reference);
    if (!selects && !place->is(Kind::parentheses)) return false;
    place = whole;
  }
  const Node* variable = place->is(Kind::reference) ? place->target : nullptr;
  return variable && !variable->flags.is_static && !variable->type.is_reference &&
         variable->enclosing_function() == write.enclosing_function();
}

bool calls_pure_function(const Node& call) {
  const Node* callee = call.is_expression() && !call.is({Kind::reference, Kind::member}) ? call.target : nullptr;
  return callee && is_function(*callee) && callee->child(Role::body) && callee->range.end <= call.range.begin &&
         !callee->flags.has_effects && !callee->flags.is_virtual && !call.is(Kind::launch);
}

// In the order of the text, so that a function is settled before the calls that follow it.
void derive_effects(std::vector<Node>& nodes) {
  const auto edit = [&](const Node* node) -> Node& { return nodes[node - nodes.data()]; };
  for (Node& node : nodes) {
    if (!node.flags.has_effects || is_function(node)) continue;
    if (calls_pure_function(node)) {
      node.flags.has_effects = false;
      continue;
    }
    if (const Node* function = node.enclosing_function(); function && !writes_own_variable(node)) {
      edit(function).flags.has_effects = true;
    }
    const Node* around = node.parent;
    for (; around && !is_function(*around) && !around->flags.has_effects; around = around->parent) {
      edit(around).flags.has_effects = true;
    }
  }
}

// Backwards, since a constant is made of those before it.
void derive_constants(std::vector<Node>& nodes) {
  for (std::size_t index = nodes.size(); index-- > 0;) {
    const Node& use = nodes[index];
    if (!use.flags.needs_constant || use.flags.unevaluated || !use.target) continue;
    Node& variable = nodes[use.target - nodes.data()];
    if (!variable.is(Kind::variable) || !variable.type.is_const || variable.flags.is_constexpr) continue;
    variable.flags.is_constexpr = true;
    for (Node& part : std::span(&variable, variable.subtree().size())) part.flags.needs_constant = true;
  }
}

}  // namespace

void derive_flags(std::vector<Node>& nodes) {
  derive_effects(nodes);
  derive_constants(nodes);
}

}  // namespace cushrink
