#include "passes/expressions/operands.h"
#include "passes/pass.h"
#include "passes/variables.h"

namespace cushrink {
namespace {

constexpr std::size_t most_variables = 12;

bool is_operand(const Node& node) {
  if (!node.flags.on_device || node.flags.needs_constant || !node.type.is_arithmetic()) return false;
  return node.is(Kind::literal) || (node.is(Kind::reference) && node.target && is_local(*node.target));
}

class VaryOperands final : public Pass {
 public:
  std::string_view name() const override { return "vary-operands"; }
  std::string_view summary() const override { return "Puts another variable, 0 or 1 in the place of an operand"; }
  Traits traits() const override { return {.sideways = true}; }

  void propose(const Material& material, Proposals& out) const override {
    NumbersInScope numbers;
    for (const Node& node : material.syntax->nodes()) {
      numbers.advance_to(node);
      if (!is_operand(node)) continue;
      const auto offer = [&](std::string_view word) {
        if (word != material.source.text(node.range)) out.push_back(Edit::replace(node.range, word));
      };
      for (const Node* variable : numbers.latest(most_variables)) {
        const bool is_alike = (variable->type.kind == Type::Kind::floating) == (node.type.kind == Type::Kind::floating);
        if (is_alike && !variable->contains(node)) offer(variable->name);
      }
      if (node.usage != Usage::read) continue;
      offer("0");
      offer("1");
    }
  }
};

}  // namespace

const Pass& vary_operands() {
  static const VaryOperands pass;
  return pass;
}

}  // namespace cushrink
