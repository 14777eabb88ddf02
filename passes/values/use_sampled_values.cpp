#include "passes/pass.h"
#include "passes/phrase.h"
#include "passes/values/observed.h"

namespace cushrink {
namespace {

// Often one iteration or one thread shows the fault, and the others may compute anything.
class UseSampledValues final : public Pass {
 public:
  std::string_view name() const override { return "use-sampled-values"; }
  std::string_view summary() const override {
    return "Replaces an expression that varied by its last or its first value";
  }
  Traits traits() const override { return {.needs = Needs::profile}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const auto sample : {&Observed::last, &Observed::first}) {
      for (const Node& node : material.syntax->nodes()) {
        const Observed* seen = observed(material, node);
        if (!seen || seen->constant || !is_replaceable(node) || (seen->*sample).empty()) continue;
        if (sample == &Observed::last || seen->first != seen->last)
          out.push_back(replace_expression(node, Phrase::word(seen->*sample)));
      }
    }
  }
};

}  // namespace

const Pass& use_sampled_values() {
  static const UseSampledValues pass;
  return pass;
}

}  // namespace cushrink
