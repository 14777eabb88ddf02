#include "passes/inlining/inliner.h"
#include "passes/rewrite.h"
#include "passes/variables.h"

namespace cushrink {
namespace {

class InlineCalls final : public Pass {
 public:
  std::string_view name() const override { return "inline-calls"; }
  std::string_view summary() const override { return "Inlines all calls of a function, or one of them"; }
  Traits traits() const override { return {.grows = true, .keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    constexpr std::size_t most_tokens = 600;
    Inliner inliner(material);
    for (const Node* function : material.syntax->all({Kind::function, Kind::lambda})) {
      if (function->uses.size() * count_tokens(material, function->range) > most_tokens && function->uses.size() > 1)
        continue;
      if (const auto edit = inliner.inline_everywhere(*function)) {
        out.push_back(*edit);
        continue;
      }
      for (const Node* use : function->uses) {
        const Node* call = call_of(*use);
        if (const auto edit = call ? inliner.inline_call(*call) : std::nullopt) out.push_back(*edit);
      }
    }
  }
};

}  // namespace

const Pass& inline_calls() {
  static const InlineCalls pass;
  return pass;
}

}  // namespace cushrink
