#include "passes/expressions/operands.h"

#include <algorithm>

#include "passes/phrase.h"
#include "passes/scopes.h"
#include "passes/variables.h"

namespace cushrink {

Nodes operands_of(const Node& expression) {
  Nodes operands;
  if (!expression.is_expression() ||
      expression.is({Kind::parentheses, Kind::launch, Kind::lambda, Kind::size_of, Kind::braces}))
    return operands;
  for (const Node* child : expression.children) {
    if (child->is_expression() && child->role != Role::callee) operands.push_back(&child->without_parentheses());
  }
  return operands;
}

bool can_stand_in(const Node& operand, const Node& place) {
  const Node& whole = with_parentheses(place);
  if (operand.is(Kind::braces) || (place.is(Kind::construct) && place.type_range.empty())) return false;
  if (place.usage == Usage::discarded) return operand.flags.has_effects;
  if (place.usage != Usage::read && place.flags.is_lvalue && !operand.flags.is_lvalue) return false;
  if (place.flags.needs_constant && operand.value.empty() && !place.value.empty()) return false;
  const Type& from = operand.type;
  const Type& to = place.type;
  // A loop whose condition is its bound never ends.
  if (whole.role == Role::condition) return from.is_scalar() && (!whole.parent->is_loop() || operand.value.empty());
  if (from.is_arithmetic() && to.is_arithmetic()) {
    if (place.usage == Usage::bound) return from.spelling == to.spelling;
    if (place.usage != Usage::read && from.is_const) return false;
    return from.kind != Type::Kind::floating || !wants_integer(place);
  }
  if (from.kind == Type::Kind::unknown || to.kind == Type::Kind::unknown) return whole.role != Role::callee;
  if (to.kind == Type::Kind::pointer && from.kind == Type::Kind::array) return place.is(Kind::binary);
  return from.kind == to.kind && from.spelling == to.spelling;
}

bool is_replaceable_value(const Node& node) {
  if (!node.is_expression() || node.usage != Usage::read || node.is({Kind::parentheses, Kind::braces})) return false;
  return !node.is(Kind::construct) || !node.type_range.empty();
}

bool takes_zero(const Node& place) {
  const Node& whole = with_parentheses(place);
  const bool is_stride = whole.role == Role::right && whole.parent->role == Role::step;
  return !is_divisor(place) && !is_stride && whole.role != Role::extent && whole.role != Role::configuration &&
         !whole.parent->is(Kind::attribute);
}

bool is_bound_or_size(const Node& literal) {
  const Node& whole = with_parentheses(literal);
  const Node& parent = *whole.parent;
  return whole.role == Role::extent || (parent.role == Role::condition && parent.parent->is_loop()) ||
         parent.is(Kind::template_argument) || (parent.is(Kind::variable) && parent.flags.is_constexpr);
}

bool is_in_long_table(const Node& element) {
  constexpr std::size_t longest = 32;
  const Node* table = element.enclosing({Kind::braces});
  return table && table->children.size() > longest;
}

void NumbersInScope::advance_to(const Node& node) {
  while (!visible_.empty() && !scope_of(*visible_.back()).contains(node)) visible_.pop_back();
  if (is_local(node) && node.type.is_arithmetic() && !node.name.empty() &&
      (node.is(Kind::parameter) || node.child(Role::initialiser)))
    visible_.push_back(&node);
}

std::span<const Node* const> NumbersInScope::latest(std::size_t most) const {
  return std::span(visible_).last(std::min(most, visible_.size()));
}

}  // namespace cushrink
