#include <algorithm>
#include <map>
#include <set>

#include "oracle/diagnosis/fixes.h"

namespace cushrink::cause {
namespace {

// In the order of the text, as the nodes are.
using NodeSet = std::set<const Node*>;

// The variable that an lvalue lies in or is reached through.
const Node* base_of(const Node* place) {
  while (place && !place->is(Kind::reference) && !place->children.empty()) place = place->children.front();
  return place ? place->target : nullptr;
}

bool is_write(const Node& node) {
  return !node.flags.is_overloaded && !node.children.empty() &&
         (node.is(Kind::assignment) || (node.is(Kind::unary) && (node.name == "++" || node.name == "--")));
}

// The statements `place = value;` and the like that write on one side of a race.
NodeSet racing_writes(const Syntax& syntax, const std::vector<Finding>& races) {
  NodeSet writes;
  const auto add = [&](const Access& access) {
    for (const Node* node : access.writes ? nodes_at(syntax, access) : Nodes()) {
      if (!is_write(*node) || !node->parent->is(Kind::expression_statement)) continue;
      const Node* base = base_of(node->children.front());
      const bool is_private = base && base->type.is_arithmetic() && !base->flags.is_static && !base->type.is_reference;
      if (base && !is_private) writes.insert(node);
    }
  };
  for (const Finding& race : races) {
    add(race.access);
    if (race.other) add(*race.other);
  }
  return writes;
}

std::string new_line_like(const Syntax& syntax, const Node& statement) {
  const Source& source = syntax.source();
  const std::string_view line = source.text(source.line_range(source.line_at(statement.range.begin)));
  return "\n" + std::string(line.substr(0, line.find_first_not_of(" \t")));
}

// The statement around an access that every thread is likely to reach: outside of conditions, but inside the loops
// and blocks that hold the other access too.
const Node* uniform_statement(const Syntax& syntax, const Access& access, const Access& other) {
  const Nodes line = nodes_at(syntax, access);
  for (const Node* node = line.empty() ? nullptr : line.back(); node && node->parent; node = node->parent) {
    const Node& block = *node->parent;
    if (!block.is(Kind::block)) continue;
    if (block.parent->is({Kind::function, Kind::lambda})) return node;
    if (block.parent->is_loop() && block.range.contains({other.offset, other.offset})) return node;
  }
  return nullptr;
}

Edit barrier_between(const Syntax& syntax, const std::vector<Finding>& races, const std::string& barrier) {
  NodeSet statements;
  for (const Finding& race : races) {
    if (race.other) statements.insert(uniform_statement(syntax, *race.other, race.access));
  }
  statements.erase(nullptr);
  Edit edit;
  for (const Node* statement : statements) {
    edit += Edit::insert(statement->range.end, new_line_like(syntax, *statement) + barrier);
  }
  return edit;
}

// Threads that read and write in one statement need a barrier in the middle of it too.
Edit barriers_around(const NodeSet& writes, const std::string& barrier) {
  Edit edit;
  for (const Node* write : writes) {
    const Node* value = write->child(Role::right);
    if (!value || !write->children.front()->type.is_arithmetic()) continue;
    edit += Edit::replace(write->parent->range,
                          Snippet("{ const auto loaded = ") + value->range + ("; " + barrier + " ") +
                              Range{write->range.begin, value->range.begin} + ("loaded; " + barrier + " }"));
  }
  return edit;
}

Edit make_volatile(const NodeSet& writes) {
  NodeSet declarations;
  for (const Node* write : writes) {
    const Node* base = base_of(write->children.front());
    if (!base->type.is_volatile) declarations.insert(base->is(Kind::parameter) ? base : base->parent);
  }
  Edit edit;
  for (const Node* declaration : declarations) {
    if (!declaration->type_range.empty()) edit += Edit::insert(declaration->type_range.begin, "volatile ");
  }
  return edit;
}

Edit make_atomic(const Syntax& syntax, const Node& write) {
  static const std::map<std::string, std::string> atomics = {{"+=", "Add"}, {"-=", "Add"},  {"++", "Add"},
                                                             {"--", "Add"}, {"|=", "Or"},   {"&=", "And"},
                                                             {"^=", "Xor"}, {"min", "Min"}, {"max", "Max"}};
  const Node& place = *write.children.front();
  const Node* operation = write.name == "=" ? write.child(Role::right) : &write;
  Nodes operands = operation->is(Kind::call) ? operation->all(Role::argument) : operation->children;
  const auto own =
      std::ranges::find(operands, syntax.text(place.range), [&](auto* one) { return syntax.text(one->range); });
  const auto atomic = atomics.find(operation->is(Kind::binary) ? operation->name + "=" : operation->name);
  if (atomic == atomics.end() || own == operands.end()) return {};
  operands.erase(own);
  Snippet value = operands.empty() ? Snippet("1") : Snippet(operands.front()->range);
  if (operation->name.starts_with('-')) value = Snippet("-(") + value + ")";
  // CUDA has these for one 64-bit integer type only.
  const bool is_wide = place.type.is_integer() && place.type.size == 8 && !operation->is(Kind::call);
  const Snippet address =
      is_wide ? Snippet("reinterpret_cast<unsigned long long *>(&") + place.range + ")" : Snippet("&") + place.range;
  return Edit::replace(write.range, Snippet("atomic" + atomic->second + "(") + address + ", " + value + ")");
}

}  // namespace

std::vector<Attempt> race_attempts(const Syntax& syntax, const std::vector<Finding>& races) {
  const NodeSet writes = racing_writes(syntax, races);
  const auto all = [&](auto test) {
    return std::ranges::all_of(races,
                               [&](const Finding& race) { return race.other && test(race.access, *race.other); });
  };
  const bool one_place = all([](const Access& one, const Access& other) { return one.writes && other.writes; });
  std::vector<Attempt> attempts;
  if (all([](const Access& one, const Access& other) { return one.block == other.block; })) {
    const bool one_warp =
        all([](const Access& one, const Access& other) { return one.thread.x / 32 == other.thread.x / 32; });
    if (one_warp) {
      attempts.push_back({"Add __syncwarp()", barrier_between(syntax, races, "__syncwarp();")});
      if (!one_place)
        attempts.push_back(
            {"Separate the loads from the stores with __syncwarp()", barriers_around(writes, "__syncwarp();")});
    }
    attempts.push_back({"Add __syncthreads()", barrier_between(syntax, races, "__syncthreads();")});
    if (!one_warp)
      attempts.push_back(
          {"Separate the loads from the stores with __syncthreads()", barriers_around(writes, "__syncthreads();")});
  }
  Edit atomics;
  for (const Node* write : writes) atomics += make_atomic(syntax, *write);
  attempts.push_back({"Update it with an atomic", atomics});
  attempts.push_back({"Make it volatile", make_volatile(writes)});
  return attempts;
}

}  // namespace cushrink::cause
