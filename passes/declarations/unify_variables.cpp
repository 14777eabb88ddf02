#include <algorithm>

#include "passes/declarations/signature.h"
#include "passes/rewrite.h"
#include "passes/scopes.h"
#include "passes/variables.h"

namespace cushrink {
namespace {

constexpr std::ptrdiff_t most_partners = 4;

bool can_stand_in(const Node& kept, const Node& gone) {
  if (kept.enclosing_function() != gone.enclosing_function() || (kept.type.is_const && !is_only_read(gone)))
    return false;
  if (kept.type.is_arithmetic() && gone.type.is_arithmetic())
    return (kept.type.kind == Type::Kind::floating) == (gone.type.kind == Type::Kind::floating);
  return kept.type.kind == gone.type.kind && kept.type.spelling == gone.type.spelling;
}

Edit with_uses_of(const Node& gone, const Node& kept) {
  Edit edit;
  for (const Node* use : gone.uses) edit += Edit::replace(use->range, kept.name);
  return edit;
}

void unify_parameters(const Node& function, Proposals& out) {
  const std::optional<Nodes> calls = calls_of(function);
  const Nodes parameters = function.all(Role::parameter);
  if (!calls || std::ssize(parameters) > 2 * most_partners) return;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const Node& gone = *parameters[index];
    for (const Node* kept : parameters) {
      if (kept == &gone || kept->name.empty() || gone.uses.empty() || gone.flags.has_hidden_uses ||
          !can_stand_in(*kept, gone))
        continue;
      out.push_back(remove_parameter(function, *calls, index) + with_uses_of(gone, *kept));
    }
  }
}

void unify_local(const Material& material, const Node& gone, const Node& kept, Proposals& out) {
  const Node& declaration = *gone.parent;
  const Node* initialiser = gone.child(Role::initialiser);
  const Edit renamed = with_uses_of(gone, kept);
  const bool is_alone = declaration.all(Kind::variable).size() == 1;
  if (declaration.role == Role::statement) out.push_back(renamed + remove_declarator(gone));
  if (initialiser && is_alone && gone.type.is_scalar() && !kept.type.is_const &&
      !declaration.parent->is(Kind::range_loop)) {
    const Range assigned = initialiser_range(material, gone);
    if (material.source.text(assigned).starts_with('='))
      out.push_back(renamed + Edit::replace({declaration.range.begin, assigned.begin}, kept.name + ' '));
  }
}

class UnifyVariables final : public Pass {
 public:
  std::string_view name() const override { return "unify-variables"; }
  std::string_view summary() const override { return "Lets an earlier variable or parameter stand in for a later one"; }
  Traits traits() const override { return {.last_resort = true}; }

  void propose(const Material& material, Proposals& out) const override {
    Nodes visible;
    for (const Node* node : material.syntax->all({Kind::function, Kind::parameter, Kind::variable})) {
      while (!visible.empty() && !scope_of(*visible.back()).contains(*node)) visible.pop_back();
      if (node->is(Kind::function)) unify_parameters(*node, out);
      if (!is_local(*node) || node->name.empty()) continue;
      if (node->is(Kind::variable) && !node->uses.empty() && !node->flags.has_hidden_uses &&
          node->parent->role != Role::condition) {
        for (auto kept = visible.end() - std::min(most_partners, std::ssize(visible)); kept != visible.end(); ++kept) {
          if (can_stand_in(**kept, *node)) unify_local(material, *node, **kept, out);
        }
      }
      visible.push_back(node);
    }
  }
};

}  // namespace

const Pass& unify_variables() {
  static const UnifyVariables pass;
  return pass;
}

}  // namespace cushrink
