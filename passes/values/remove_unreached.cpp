#include <cstdlib>

#include "passes/pass.h"
#include "passes/rewrite.h"
#include "passes/values/observed.h"

namespace cushrink {
namespace {

// Only expressions are watched, so this does not know about a statement that has none.
bool never_ran(const Material& material, const Node& statement) {
  bool is_watched = false;
  for (const Node& node : statement.subtree()) {
    const Observed* seen = observed(material, node);
    if (node.is({Kind::label, Kind::lambda}) || (seen && seen->runs > 0)) return false;
    is_watched |= seen != nullptr;
  }
  return is_watched;
}

// A function keeps its body and its last return.
bool is_removable(const Node& statement) {
  const Node* function = statement.enclosing_function();
  if (!function || statement.parent == function || statement.is({Kind::declaration, Kind::case_label})) return false;
  if (statement.role == Role::init) return false;
  return !statement.is(Kind::return_statement) || statement.parent->parent != function;
}

void keep_taken_branch(const Material& material, const Node& branch, Proposals& out) {
  const Node* condition = branch.child(Role::condition);
  const Node* body = branch.child(Role::body);
  if (!condition || !body || branch.child(Role::init)) return;
  const std::string value = condition->is(Kind::literal) ? condition->value : only_value(material, *condition);
  if (value.empty()) return;
  const bool holds = value == "true" || std::strtod(value.c_str(), nullptr) != 0;
  if (const Node* taken = holds ? body : branch.child(Role::otherwise)) {
    // These are removals, which the removal of the other branch does not conflict with.
    out.push_back(Edit::remove({branch.range.begin, taken->range.begin}) +
                  Edit::remove({taken->range.end, branch.range.end}));
  } else {
    out.push_back(remove_statement(branch));
  }
}

// The search tries all of a pass's edits together first, so this is one step where the debug run tells the truth.
class RemoveUnreached final : public Pass {
 public:
  std::string_view name() const override { return "remove-unreached"; }
  std::string_view summary() const override { return "Deletes the statements and branches that never ran"; }
  Traits traits() const override { return {.needs = Needs::profile}; }

  void propose(const Material& material, Proposals& out) const override {
    const Node* gone = nullptr;
    for (const Node& node : material.syntax->nodes()) {
      if (!node.is_statement() || (gone && gone->contains(node))) continue;
      if (is_removable(node) && never_ran(material, node)) {
        out.push_back(remove_statement(node));
        gone = &node;
      } else if (node.is(Kind::if_statement)) {
        keep_taken_branch(material, node, out);
      }
    }
  }
};

}  // namespace

const Pass& remove_unreached() {
  static const RemoveUnreached pass;
  return pass;
}

}  // namespace cushrink
