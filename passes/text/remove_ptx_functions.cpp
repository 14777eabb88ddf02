#include <algorithm>

#include "passes/text/outline.h"

namespace cushrink {
namespace {

class RemovePtxFunctions final : public Pass {
 public:
  std::string_view name() const override { return "remove-ptx-functions"; }
  std::string_view summary() const override { return "Removes a function, a variable or a section of a PTX file"; }
  Traits traits() const override { return {.needs = Needs::tokens}; }
  bool reads(Language language) const override { return language == Language::ptx; }

  void propose(const Material& material, Proposals& out) const override {
    const Outline outline(material);
    for (const Outline::Span item : outline.items(outline.all())) {
      const std::string_view word = outline.text(item.begin + 1);
      if (word != "version" && word != "target") out.push_back(remove_with_line(material.source, outline.range(item)));
    }
    std::ranges::reverse(out);  // Callers follow what they call.
  }
};

}  // namespace

const Pass& remove_ptx_functions() {
  static const RemovePtxFunctions pass;
  return pass;
}

}  // namespace cushrink
