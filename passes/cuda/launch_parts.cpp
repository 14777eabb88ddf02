#include "passes/cuda/launch_parts.h"

#include <set>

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

}  // namespace cushrink
