#include <algorithm>
#include <set>

#include "passes/ptx/change.h"
#include "passes/ptx/opcodes.h"
#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

using Kind = Statement::Kind;

Edit without_unused_names(const Function& function) {
  std::set<const Operand*> used;
  for (const Name& name : function.names()) {
    if (!name.readers.empty() || !name.writers.empty()) used.insert(name.declarator);
  }
  const auto is_used = [&](const Operand& declarator) { return used.contains(&declarator); };
  Edit edit;
  for (std::size_t index = 0; index < function.size(); ++index) {
    const Statement& statement = function[index];
    const std::vector<Operand>& declarators = statement.operands;
    if (statement.kind == Kind::label && function.names()[function.label_at(index)].readers.empty()) {
      edit += removal_of(function.source, statement.text);
    }
    if (statement.kind != Kind::declaration) continue;
    const std::size_t kept = std::ranges::find_if(declarators, is_used) - declarators.begin();
    if (kept == declarators.size()) {
      edit += removal_of(function.source, statement.text);
      continue;
    }
    for (std::size_t i = 0; i < declarators.size(); ++i) {
      if (!is_used(declarators[i])) edit += removal_from_list(function.source, texts_of(declarators), i, kept);
    }
  }
  return edit;
}

// Inner braces that declare nothing.
Edit without_idle_braces(const Function& function) {
  Edit edit;
  for (std::size_t open = 1; open < function.size(); ++open) {
    if (function[open].kind != Kind::open) continue;
    std::size_t next = open + 1;
    while (function[next].kind == Kind::instruction || function[next].kind == Kind::directive) ++next;
    if (next != function.closing(open)) continue;
    edit += removal_of(function.source, function[open].text) + removal_of(function.source, function[next].text);
  }
  return edit;
}

// Branches that pass over no instruction.
Edit without_idle_jumps(const Function& function) {
  Change change(function);
  const std::vector<std::size_t>& instructions = function.instructions();
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    const auto label = branch_target(function, instructions[i]);
    const std::size_t next = i + 1 < instructions.size() ? instructions[i + 1] : function.size();
    if (label && *label > instructions[i] && *label < next) change.remove(instructions[i]);
  }
  return change.edit();
}

class RemoveDeadPtx final : public FunctionPass {
 public:
  std::string_view name() const override { return "remove-dead-ptx"; }
  std::string_view summary() const override {
    return "Removes all PTX instructions, labels, declarations and braces that nothing needs";
  }
  Traits traits() const override { return {.needs = Needs::tokens, .keeps_behaviour = true}; }

 private:
  void propose_in(const Function& function, Proposals& out) const override {
    out.push_back(Change(function).swept());
    out.push_back(without_unused_names(function));
    out.push_back(without_idle_braces(function));
    out.push_back(without_idle_jumps(function));
  }
};

}  // namespace

const Pass& remove_dead_ptx() {
  static const RemoveDeadPtx pass;
  return pass;
}

}  // namespace cushrink
