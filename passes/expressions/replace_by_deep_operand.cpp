#include "passes/expressions/operands.h"
#include "passes/pass.h"
#include "passes/phrase.h"

namespace cushrink {
namespace {

// Two operations can undo each other, as in `-(-a)`, so that neither can go alone.
class ReplaceByDeepOperand final : public Pass {
 public:
  std::string_view name() const override { return "replace-by-deep-operand"; }
  std::string_view summary() const override { return "Replaces an expression by an operand two or three levels down"; }
  Traits traits() const override { return {.last_resort = true}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node& place : material.syntax->nodes()) {
      for (const Node* operand : operands_of(place)) {
        for (const Node* second : operands_of(*operand)) {
          if (can_stand_in(*second, place)) out.push_back(replace_by_inner(place, *second));
          for (const Node* third : operands_of(*second)) {
            if (can_stand_in(*third, place)) out.push_back(replace_by_inner(place, *third));
          }
        }
      }
    }
  }
};

}  // namespace

const Pass& replace_by_deep_operand() {
  static const ReplaceByDeepOperand pass;
  return pass;
}

}  // namespace cushrink
