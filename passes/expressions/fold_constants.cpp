#include <algorithm>

#include "passes/expressions/operands.h"
#include "passes/pass.h"
#include "passes/phrase.h"

namespace cushrink {
namespace {

// `n * sizeof *p` says what it is for, and follows the type of `p`.
bool sizes_a_buffer(const Node& expression) {
  return !expression.flags.on_device && std::ranges::any_of(expression.subtree(), [](const Node& part) {
    const Node* operand = part.is(Kind::size_of) ? part.child(Role::operand) : nullptr;
    return operand && operand->without_parentheses().is(Kind::unary);
  });
}

bool is_plain_number(const Node& expression) {
  return expression.is(Kind::literal) ||
         (expression.name == "-" && expression.is(Kind::unary) && expression.value.starts_with('-') &&
          expression.children.front()->is(Kind::literal));
}

// A literal has the promoted type, which only overloads and deductions can tell from the narrow one.
bool shows_its_type(const Node& expression) {
  const Node& whole = with_parentheses(expression);
  const bool is_narrow = expression.type.size < sizeof(int) && expression.type.kind != Type::Kind::boolean;
  return expression.flags.unevaluated || (is_narrow && (whole.role == Role::argument || whole.role == Role::input));
}

class FoldConstants final : public Pass {
 public:
  std::string_view name() const override { return "fold-constants"; }
  std::string_view summary() const override { return "Replaces a constant expression by its value"; }
  Traits traits() const override { return {.keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    Range folded;
    for (const Node& node : material.syntax->nodes()) {
      if (!is_replaceable_value(node) || node.value.empty() || folded.contains(node.range)) continue;
      if (!node.type.is_arithmetic() || shows_its_type(node) || sizes_a_buffer(node)) continue;
      folded = node.range;
      if (!is_plain_number(node) && material.source.text(node.range) != node.value)
        out.push_back(replace_expression(node, Phrase::word(node.value)));
    }
  }
};

}  // namespace

const Pass& fold_constants() {
  static const FoldConstants pass;
  return pass;
}

}  // namespace cushrink
