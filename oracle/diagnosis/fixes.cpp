#include "oracle/diagnosis/fixes.h"

#include <algorithm>
#include <set>

#include "oracle/diagnosis/limits.h"
#include "oracle/diagnosis/patch.h"

namespace cushrink::cause {
namespace {

using Fault = emulator::Finding::Kind;

// The variables and fields that the line names.
std::set<const Node*> variables_in(const Nodes& line) {
  std::set<const Node*> variables;
  for (const Node* node : line) {
    const bool is_name = node->is({Kind::reference, Kind::member}) && node->target;
    if (is_name && node->target->is({Kind::variable, Kind::field})) variables.insert(node->target);
  }
  return variables;
}

std::vector<Attempt> initialise(const Nodes& line) {
  std::vector<Attempt> attempts;
  for (const Node* variable : variables_in(line)) {
    if (variable->child(Role::initialiser) || variable->flags.is_static) continue;
    attempts.push_back({"Initialise " + variable->name,
                        Edit::insert(variable->range.end, variable->type.is_arithmetic() ? " = 0" : " = {}")});
  }
  return attempts;
}

std::vector<Attempt> align(const Nodes& line) {
  Edit edit;
  for (const Node* variable : variables_in(line)) {
    if (variable->type.kind == Type::Kind::array) edit += Edit::insert(variable->parent->range.begin, "alignas(16) ");
  }
  return {{"Align the array", edit}};
}

Edit cast(const Node& operand, const std::string& type) {
  return Edit::insert(operand.range.begin, "static_cast<" + type + ">(") + Edit::insert(operand.range.end, ")");
}

bool is_operation(const Node& node, std::initializer_list<std::string_view> operators) {
  return node.is({Kind::binary, Kind::assignment}) && !node.flags.is_overloaded && node.type.is_integer() &&
         node.child(Role::left) && node.child(Role::right) && std::ranges::count(operators, node.name) > 0;
}

std::vector<Attempt> wrap_around(const Nodes& line) {
  Edit edit;
  for (const Node* node : line) {
    if (!is_operation(*node, {"+", "-", "*", "+=", "-=", "*="}) || node->type.kind != Type::Kind::signed_integer)
      continue;
    if (node->is(Kind::binary)) edit += cast(*node, node->type.spelling);
    edit += cast(*node->child(Role::right), node->type.size > sizeof(int) ? "unsigned long long" : "unsigned");
  }
  return {{"Compute in an unsigned type, which wraps around", with_every_insertion(edit)}};
}

std::vector<Attempt> widen_shift(const Nodes& line) {
  Edit edit;
  for (const Node* node : line) {
    if (!is_operation(*node, {"<<", ">>"})) continue;
    const bool is_signed = node->type.kind == Type::Kind::signed_integer;
    edit += cast(*node->child(Role::left), is_signed ? "long long" : "unsigned long long");
  }
  return {{"Shift a 64-bit value", with_every_insertion(edit)}};
}

bool removes(const ExperimentResult& result, const Finding& finding) {
  return result.checked &&
         std::ranges::none_of(result.findings, [&](const Finding& found) { return descends_from(found, finding); });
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

std::vector<Attempt> attempts_for(Lab& lab, const Finding& finding) {
  if (finding.kind == Fault::stack_overflow) return larger_stacks(lab);
  if (!lab.syntax()) return {};
  if (is_race(finding.kind)) {
    std::vector<Finding> races = lab.examination.findings;
    std::erase_if(races,
                  [&](const Finding& other) { return other.kind != finding.kind || other.kernel != finding.kernel; });
    return race_attempts(*lab.syntax(), races);
  }
  const Nodes line = nodes_at(*lab.syntax(), finding.access);
  if (finding.kind == Fault::uninitialised_read) return initialise(line);
  if (finding.kind == Fault::misaligned) return align(line);
  if (finding.kind == Fault::signed_overflow) return wrap_around(line);
  if (finding.kind == Fault::shift_out_of_range) return widen_shift(line);
  return {};
}

std::vector<Fix> try_fixes(Lab& lab, std::vector<Attempt> attempts, const Finding* finding) {
  std::erase_if(attempts, [](const Attempt& attempt) { return attempt.edit.replacements.empty(); });
  std::vector<Probe> probes;
  for (const Attempt& attempt : attempts) {
    probes.push_back({"With the change \"" + attempt.summary + "\"", lab.with_edit(attempt.edit)});
    probes.back().experiment.check = finding != nullptr;
  }
  const std::vector<ExperimentResult> results = lab.run(probes);
  const bool agreed_before = lab.examination.divergence.kind == Divergence::Kind::none;
  std::vector<Fix> fixes;
  for (const bool removing : {true, false}) {
    for (std::size_t i = 0; i < attempts.size(); i++) {
      const bool removes_fault = !finding || removes(results[i], *finding);
      const bool brings_another = drift(results[i].findings, {}, lab.examination.findings).has_value();
      if (!agree(results[i]) || brings_another || removes_fault != removing || (agreed_before && !removing)) continue;
      if (std::ranges::count(fixes, attempts[i].summary, &Fix::summary) > 0) continue;
      fixes.push_back(
          {attempts[i].summary, make_patch(lab.source, attempts[i].edit, lab.settings.project_folder), removes_fault});
    }
  }
  return fixes;
}

}  // namespace cushrink::cause
