#include "passes/expressions/operands.h"
#include "passes/pass.h"
#include "passes/phrase.h"

namespace cushrink {
namespace {

class ReplaceByOperand final : public Pass {
 public:
  std::string_view name() const override { return "replace-by-operand"; }
  std::string_view summary() const override { return "Replaces an expression by one of its operands"; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node& place : material.syntax->nodes()) {
      for (const Node* operand : operands_of(place)) {
        if (can_stand_in(*operand, place)) out.push_back(replace_by_inner(place, *operand));
      }
    }
  }
};

}  // namespace

const Pass& replace_by_operand() {
  static const ReplaceByOperand pass;
  return pass;
}

}  // namespace cushrink
