#include <algorithm>

#include "passes/rewrite.h"
#include "passes/scopes.h"
#include "passes/variables.h"

namespace cushrink {
namespace {

// Control can jump into the scope after the place, past the declaration.
bool has_later_label(const Node& place) {
  const Nodes& siblings = place.parent->children;
  return place.parent->parent->is(Kind::switch_statement) || siblings.back()->is(Kind::label);
}

class MergeDeclarations final : public Pass {
 public:
  std::string_view name() const override { return "merge-declarations"; }
  std::string_view summary() const override {
    return "Moves a declaration to the assignment that first sets its variable";
  }
  Traits traits() const override { return {.keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* variable : material.syntax->all(Kind::variable)) {
      const Node* initialiser = variable->child(Role::initialiser);
      if (!is_local(*variable) || !variable->type.is_scalar() || variable->type.is_reference ||
          variable->flags.has_hidden_uses)
        continue;
      if (variable->uses.empty() || variable->parent->role != Role::statement ||
          (initialiser && initialiser->flags.has_effects))
        continue;
      const Node& first = *variable->uses.front();
      const Node* statement = statement_that_writes(first);
      if (!statement || first.usage != Usage::assigned || first.enclosing_function() != variable->enclosing_function())
        continue;
      if (variable->uses.size() > 1 && statement->contains(*variable->uses[1])) continue;
      const bool can_declare =
          statement->role == Role::init || (statement->role == Role::statement && !has_later_label(*statement));
      if (!can_declare || !statement->parent->contains(*variable->uses.back()) ||
          statement->range.begin != first.range.begin)
        continue;
      if (material.source.text(variable->type_range) == "auto") continue;
      const Node& declaration = *variable->parent;
      const Range specifiers{declaration.range.begin, declaration.child(Kind::variable)->range.begin};
      out.push_back(
          remove_declarator(*variable) +
          Edit::replace(first.range, Snippet(specifiers) + Range{variable->range.begin, variable->name_range.end}));
    }
  }
};

}  // namespace

const Pass& merge_declarations() {
  static const MergeDeclarations pass;
  return pass;
}

}  // namespace cushrink
