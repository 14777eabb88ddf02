#include "passes/pass.h"
#include "passes/phrase.h"
#include "passes/values/observed.h"

namespace cushrink {
namespace {

class UseRecordedValues final : public Pass {
 public:
  std::string_view name() const override { return "use-recorded-values"; }
  std::string_view summary() const override { return "Replaces an expression by the one value that it had"; }
  Traits traits() const override { return {.needs = Needs::profile}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node& node : material.syntax->nodes()) {
      const std::string value = only_value(material, node);
      if (!value.empty() && node.value.empty()) out.push_back(replace_expression(node, Phrase::word(value)));
    }
  }
};

}  // namespace

const Pass& use_recorded_values() {
  static const UseRecordedValues pass;
  return pass;
}

}  // namespace cushrink
