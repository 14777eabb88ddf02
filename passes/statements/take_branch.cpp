#include <algorithm>

#include "passes/rewrite.h"

namespace cushrink {
namespace {

void propose_branches(const Node& choice, Proposals& out) {
  const Node* init = choice.child(Role::init);
  const Node* condition = choice.child(Role::condition);
  for (const Role role : {Role::body, Role::otherwise}) {
    const Node* branch = choice.child(role);
    if (!branch) continue;
    if (!init && !(condition && condition->is(Kind::declaration))) {
      out.push_back(keep_only(choice.range, unwrapped(*branch, choice)));
      continue;
    }
    Snippet declarations = "{";
    if (init) declarations += init->range;
    if (condition && condition->is(Kind::declaration)) declarations += Snippet(condition->range) + ";";
    out.push_back(keep_only(choice.range, branch->range, declarations, "}"));
  }
}

// Each case's statements, up to its `break` or the next case.
void propose_cases(const Node& selection, Proposals& out) {
  const Node* body = selection.child(Role::body);
  if (!body || selection.child(Role::init)) return;
  const Nodes statements = statements_of(*body);
  for (auto label = statements.begin(); label != statements.end(); ++label) {
    if (!(*label)->is(Kind::case_label)) continue;
    const Node* first = *label;
    while (first && first->is(Kind::case_label)) first = first->child(Role::body);
    if (!first) continue;
    const auto end =
        std::find_if(label + 1, statements.end(), [](const Node* next) { return next->is(Kind::case_label); });
    const Range kept{first->range.begin, (*(end - 1))->range.end};
    Edit edit = keep_only(selection.range, kept, "{", "}");
    for (auto jump = std::ranges::lower_bound(selection.uses, first);
         jump != selection.uses.end() && kept.contains((*jump)->range); ++jump) {
      edit += *jump == first ? Edit::remove(first->range) : remove_statement(**jump);
    }
    out.push_back(std::move(edit));
  }
}

class TakeBranch final : public Pass {
 public:
  std::string_view name() const override { return "take-branch"; }
  std::string_view summary() const override { return "Replaces an if or a switch by one of its branches"; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* choice : material.syntax->all({Kind::if_statement, Kind::switch_statement})) {
      (choice->is(Kind::if_statement) ? propose_branches : propose_cases)(*choice, out);
    }
  }
};

}  // namespace

const Pass& take_branch() {
  static const TakeBranch pass;
  return pass;
}

}  // namespace cushrink
