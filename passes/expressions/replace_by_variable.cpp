#include <ranges>

#include "passes/expressions/operands.h"
#include "passes/pass.h"
#include "passes/phrase.h"

namespace cushrink {
namespace {

constexpr std::size_t most_variables = 4;

// For a value that must stay unknown to the optimiser, where a constant would fold the fault away.
class ReplaceByVariable final : public Pass {
 public:
  std::string_view name() const override { return "replace-by-variable"; }
  std::string_view summary() const override { return "Replaces an expression by a variable in scope"; }
  Traits traits() const override { return {.last_resort = true}; }

  void propose(const Material& material, Proposals& out) const override {
    NumbersInScope numbers;
    for (const Node& node : material.syntax->nodes()) {
      numbers.advance_to(node);
      const bool is_compound = is_replaceable_value(node) && !node.children.empty() && node.value.empty();
      if (!is_compound || !node.type.is_arithmetic() || node.flags.needs_constant) continue;
      if (node.role == Role::condition && node.parent->is_loop()) continue;
      for (const Node* variable : std::views::reverse(numbers.latest(most_variables))) {
        if (variable->contains(node) || variable->enclosing_function() != node.enclosing_function()) continue;
        if (variable->type.kind == Type::Kind::floating && wants_integer(node)) continue;
        out.push_back(replace_expression(node, Phrase::word(variable->name)));
      }
    }
  }
};

}  // namespace

const Pass& replace_by_variable() {
  static const ReplaceByVariable pass;
  return pass;
}

}  // namespace cushrink
