#include <algorithm>

#include "passes/text/remove_with_line.h"
#include "source/outline.h"
#include "source/unmentioned.h"

namespace cushrink {
namespace {

class RemoveUnmentioned final : public Pass {
 public:
  std::string_view name() const override { return "remove-unmentioned"; }
  std::string_view summary() const override {
    return "Removes a declaration whose name no kernel and no main leads to";
  }
  Traits traits() const override { return {.needs = Needs::tokens}; }

  void propose(const Material& material, Proposals& out) const override {
    const Outline outline(material.tokens, material.dialect.language);
    if (material.tokens.size() >= tokens_of_a_large_file) {
      Edit& at_once = out.emplace_back();
      for (const Range range : unmentioned_library(outline)) at_once.replacements.push_back({range});
    }
    std::vector<Range> ranges = unmentioned_declarations(outline);
    std::ranges::sort(ranges, std::greater{});  // A use follows its declaration.
    for (const Range range : ranges) out.push_back(remove_with_line(material.source, range));
  }
};

}  // namespace

const Pass& remove_unmentioned() {
  static const RemoveUnmentioned pass;
  return pass;
}

}  // namespace cushrink
