#include "oracle/fault/repairs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace cushrink {
namespace {

using FindingKind = emulator::Finding::Kind;

// The variables and fields that the line names.
std::set<const Node*> variables_in(const Nodes& line) {
  std::set<const Node*> variables;
  for (const Node* node : line) {
    const bool is_name = node->is({Kind::reference, Kind::member}) && node->target;
    if (is_name && node->target->is({Kind::variable, Kind::field})) variables.insert(node->target);
  }
  return variables;
}

std::vector<Repair> initialise(const Nodes& line) {
  std::vector<Repair> repairs;
  for (const Node* variable : variables_in(line)) {
    if (variable->child(Role::initialiser) || variable->flags.is_static) continue;
    repairs.push_back({"Initialise " + variable->name,
                       Edit::insert(variable->range.end, variable->type.is_arithmetic() ? " = 0" : " = {}")});
  }
  return repairs;
}

std::vector<Repair> align(const Nodes& line) {
  Edit edit;
  for (const Node* variable : variables_in(line)) {
    if (variable->type.kind == Type::Kind::array) edit += Edit::insert(variable->parent->range.begin, "alignas(16) ");
  }
  return {{"Align the array", edit}};
}

// `static` would give every call the first call's value.
std::vector<Repair> keep_alive(const Nodes& line) {
  std::vector<Repair> repairs;
  for (const Node* variable : variables_in(line)) {
    if (!variable->is(Kind::variable) || variable->flags.is_static || variable->type.is_reference) continue;
    const std::string copy = fmt::format(" auto &{0} = *new auto({0}_local);", variable->name);
    repairs.push_back({"Keep " + variable->name + " alive on the heap",
                       Edit::replace(variable->name_range, variable->name + "_local") +
                           Edit::insert(variable->parent->range.end, copy)});
  }
  return repairs;
}

Edit cast(const Node& operand, const std::string& type) {
  return Edit::insert(operand.range.begin, "static_cast<" + type + ">(") + Edit::insert(operand.range.end, ")");
}

bool is_operation(const Node& node, std::initializer_list<std::string_view> operators) {
  return node.is({Kind::binary, Kind::assignment}) && !node.flags.is_overloaded && node.type.is_integer() &&
         node.child(Role::left) && node.child(Role::right) && std::ranges::count(operators, node.name) > 0;
}

std::vector<Repair> wrap_around(const Nodes& line) {
  Edit edit;
  for (const Node* node : line) {
    if (!is_operation(*node, {"+", "-", "*", "+=", "-=", "*="}) || node->type.kind != Type::Kind::signed_integer)
      continue;
    if (node->is(Kind::binary)) edit += cast(*node, node->type.spelling);
    edit += cast(*node->child(Role::right), node->type.size > sizeof(int) ? "unsigned long long" : "unsigned");
  }
  return {{"Compute in an unsigned type, which wraps around", with_every_insertion(edit)}};
}

std::vector<Repair> widen_shift(const Nodes& line) {
  Edit edit;
  for (const Node* node : line) {
    if (!is_operation(*node, {"<<", ">>"})) continue;
    const bool is_signed = node->type.kind == Type::Kind::signed_integer;
    edit += cast(*node->child(Role::left), is_signed ? "long long" : "unsigned long long");
  }
  return {{"Shift a 64-bit value", with_every_insertion(edit)}};
}

// The driver reserves this for every thread that the GPU can hold: 32 KB come to 8 GB on a large one.
std::vector<Repair> raise_stack(const Syntax& syntax) {
  std::vector<Repair> repairs;
  for (const Node* function : syntax.root().all(Kind::function)) {
    if (function->name != "main" || !function->child(Role::body)) continue;
    for (const int kilobytes : {8, 32}) {
      const std::string call = fmt::format("\n  cudaDeviceSetLimit(cudaLimitStackSize, {} * 1024);", kilobytes);
      repairs.push_back({"Raise the stack limit", Edit::insert(function->child(Role::body)->range.begin + 1, call)});
    }
  }
  return repairs;
}

}  // namespace

Nodes nodes_at(const Syntax& syntax, const Access& access) {
  const Range line = syntax.source().line_range(syntax.source().line_at(access.offset));
  Nodes found;
  for (const Node& node : syntax.nodes()) {
    if (line.contains({node.range.begin, node.range.begin + 1})) found.push_back(&node);
  }
  return found;
}

std::vector<Repair> repairs_for(const Syntax& syntax, const Finding& finding, const std::vector<Finding>& findings) {
  if (finding.kind == FindingKind::stack_overflow) return raise_stack(syntax);
  if (is_race(finding.kind)) return race_repairs(syntax, finding, findings);
  const Nodes line = nodes_at(syntax, finding.access);
  if (finding.kind == FindingKind::uninitialised_read) return initialise(line);
  if (finding.detail == emulator::Finding::Detail::dangling) return keep_alive(line);
  if (finding.kind == FindingKind::misaligned) return align(line);
  if (finding.kind == FindingKind::signed_overflow) return wrap_around(line);
  if (finding.kind == FindingKind::shift_out_of_range) return widen_shift(line);
  return {};
}

}  // namespace cushrink
