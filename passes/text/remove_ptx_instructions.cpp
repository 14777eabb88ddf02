#include <algorithm>

#include "passes/text/outline.h"

namespace cushrink {
namespace {

class RemovePtxInstructions final : public Pass {
 public:
  std::string_view name() const override { return "remove-ptx-instructions"; }
  std::string_view summary() const override {
    return "Removes an instruction, a label or a declaration of a PTX function";
  }
  Traits traits() const override { return {.needs = Needs::tokens}; }
  bool reads(Language language) const override { return language == Language::ptx; }

  void propose(const Material& material, Proposals& out) const override {
    const Outline outline(material);
    outline.for_each_item([&](Outline::Span item, int depth) {
      if (depth > 0) out.push_back(remove_with_line(material.source, outline.range(item)));
    });
    std::ranges::reverse(out);  // Uses follow their labels and declarations more often than not.
  }
};

}  // namespace

const Pass& remove_ptx_instructions() {
  static const RemovePtxInstructions pass;
  return pass;
}

}  // namespace cushrink
