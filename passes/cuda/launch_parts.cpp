#include "passes/cuda/launch_parts.h"

#include <algorithm>
#include <set>

#include "source/literal.h"

namespace cushrink {

Nodes extents_of(const Node& shape) {
  if (shape.is({Kind::construct, Kind::braces})) return shape.all(Role::argument);
  return {&shape};
}

std::vector<std::int64_t> sizes_below(std::int64_t size) {
  const std::set<std::int64_t> sizes{1, 2, 3, 4, 32, 33, 64, size / 8, size / 2, size - size / 4, size - 32, size - 1};
  return {sizes.lower_bound(1), sizes.lower_bound(std::max<std::int64_t>(size, 1))};
}

std::vector<Allocation> allocations(const Syntax& syntax) {
  std::vector<Allocation> found;
  for (const Node* call : syntax.all(Kind::call)) {
    const Nodes arguments = call->all(Role::argument);
    if ((call->name != "cudaMalloc" && call->name != "cudaMallocManaged") || arguments.size() != 2) continue;
    const Node* address = arguments[0];
    while (address->is({Kind::cast, Kind::parentheses}) && address->child(Role::operand)) {
      address = address->child(Role::operand);
    }
    const Node* name = address->name == "&" ? address->child(Role::operand) : nullptr;
    const Node* statement = call->enclosing({Kind::expression_statement});
    if (statement && name && name->target && name->target->is(Kind::variable)) {
      found.push_back({statement, name->target, arguments[1]});
    }
  }
  return found;
}

const Node* element_set_through(const Node& use) {
  if (!use.parent->is(Kind::subscript) || use.role != Role::left) return nullptr;
  const Node* place = use.parent;
  while (place->parent->is({Kind::member, Kind::subscript}) && place->role != Role::right) place = place->parent;
  return place->usage == Usage::assigned && place->parent->parent->is(Kind::expression_statement) ? use.parent
                                                                                                  : nullptr;
}

std::optional<FixedElement> fixed_element(const Node& use) {
  const Node& parent = *use.parent;
  if (parent.is(Kind::unary) && parent.name == "*") return FixedElement{&parent, 0};
  const Node* index = parent.is(Kind::subscript) && use.role == Role::left ? parent.child(Role::right) : nullptr;
  const std::optional<std::int64_t> value = index ? integer_value(*index) : std::nullopt;
  return value ? std::optional(FixedElement{&parent, *value}) : std::nullopt;
}

std::int64_t element_size(const Node& variable) {
  Nodes uses = variable.uses;
  for (const Node* use : variable.uses) {
    if (const Node* parameter = parameter_for(*use))
      uses.insert(uses.end(), parameter->uses.begin(), parameter->uses.end());
  }
  for (const Node* use : uses) {
    const bool selects = use->parent->is(Kind::subscript) || fixed_element(*use);
    if (selects && use->parent->type.size > 0) return static_cast<std::int64_t>(use->parent->type.size);
  }
  return 1;
}

const Node* parameter_for(const Node& argument) {
  const Node& launch = *argument.parent;
  if (!launch.is(Kind::launch) || !launch.target) return nullptr;
  const Nodes arguments = launch.all(Role::argument);
  const Nodes parameters = launch.target->all(Role::parameter);
  const auto index = static_cast<std::size_t>(std::ranges::find(arguments, &argument) - arguments.begin());
  return index < std::min(arguments.size(), parameters.size()) ? parameters[index] : nullptr;
}

}  // namespace cushrink
