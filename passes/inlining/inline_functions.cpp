#include "passes/inlining/inliner.h"
#include "passes/pass.h"

namespace cushrink {
namespace {

class InlineFunctions final : public Pass {
 public:
  std::string_view name() const override { return "inline-functions"; }
  std::string_view summary() const override {
    return "Inlines a function that is called once, or is one expression, and removes it";
  }
  Traits traits() const override { return {.keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    Inliner inliner(material);
    for (const Node* function : material.syntax->all({Kind::function, Kind::lambda})) {
      if (function->uses.size() > 1 && !Inliner::is_one_expression(*function)) continue;
      if (const auto edit = inliner.inline_everywhere(*function)) out.push_back(*edit);
    }
  }
};

}  // namespace

const Pass& inline_functions() {
  static const InlineFunctions pass;
  return pass;
}

}  // namespace cushrink
