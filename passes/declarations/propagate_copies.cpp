#include <algorithm>

#include "passes/phrase.h"
#include "passes/rewrite.h"
#include "passes/scopes.h"
#include "passes/variables.h"
#include "source/literal.h"

namespace cushrink {
namespace {

// Each copy of anything longer than a word is likely to add more than the declaration takes.
constexpr std::size_t most_added_tokens = 8;

std::optional<Phrase> value_of(const Node& variable, const Node& initialiser) {
  const Node& bare = initialiser.without_parentheses();
  if (variable.type.is_reference) {
    const bool is_alias = bare.is(Kind::reference) && bare.type.spelling == variable.type.spelling;
    return is_alias ? std::optional(Phrase::of(bare)) : std::nullopt;
  }
  if (!is_only_read(variable) || !is_stable(bare)) return {};
  const auto is_read = [](const Node* use) {
    return use->usage == Usage::read || (use->usage == Usage::other && !use->flags.unevaluated);
  };
  if (!std::ranges::all_of(variable.uses, is_read)) return {};
  if (const auto number = integer_value(bare); number && variable.type.is_integer() && !variable.flags.in_template) {
    return Phrase::word(integer_literal(variable.type, *number));
  }
  if (!variable.type.is_scalar() && bare.type.spelling != variable.type.spelling) return {};
  return Phrase::of(bare).converted(bare.type, variable.type);
}

class PropagateCopies final : public Pass {
 public:
  std::string_view name() const override { return "propagate-copies"; }
  std::string_view summary() const override { return "Replaces a variable that never changes by its initial value"; }
  Traits traits() const override { return {.keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    const Scopes scopes(*material.syntax);
    for (const Node* variable : material.syntax->all(Kind::variable)) {
      const Node* initialiser = variable->child(Role::initialiser);
      if (initialiser && initialiser->is(Kind::braces) && variable->type.is_scalar())
        initialiser = initialiser->child(Role::argument);
      if (!initialiser || variable->uses.empty() || variable->flags.has_hidden_uses ||
          !variable->redeclarations.empty())
        continue;
      if (variable->parent->role == Role::condition || (variable->flags.is_static && initialiser->value.empty()))
        continue;
      const std::size_t copied = initialiser->value.empty() ? count_tokens(material, initialiser->range) : 1;
      if ((variable->uses.size() - 1) * (copied - 1) > most_added_tokens) continue;
      const std::optional<Phrase> value = value_of(*variable, *initialiser);
      const auto accepts = [&](const Node* use) {
        return !initialiser->value.empty() ||
               (use->enclosing_function() == variable->enclosing_function() && scopes.can_move(*initialiser, *use));
      };
      if (!value || !std::ranges::all_of(variable->uses, accepts)) continue;
      Edit edit = variable->parent->role == Role::statement && variable->parent->all(Kind::variable).size() == 1
                      ? cut(variable->parent->range)
                      : remove_declarator(*variable);
      for (const Node* use : variable->uses) edit += replace_expression(*use, *value);
      out.push_back(std::move(edit));
    }
  }
};

}  // namespace

const Pass& propagate_copies() {
  static const PropagateCopies pass;
  return pass;
}

}  // namespace cushrink
