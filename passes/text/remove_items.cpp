#include <algorithm>

#include "passes/text/remove_with_line.h"
#include "source/outline.h"

namespace cushrink {
namespace {

class RemoveItems final : public Pass {
 public:
  std::string_view name() const override { return "remove-items"; }
  std::string_view summary() const override { return "Removes what ends in a semicolon or a closing brace"; }
  Traits traits() const override { return {.needs = Needs::tokens, .last_resort = true}; }

  void propose(const Material& material, Proposals& out) const override {
    const Outline outline(material.tokens, material.dialect.language);
    std::vector<std::pair<int, Range>> items;
    outline.for_each_item([&](Outline::Span item, int depth) { items.emplace_back(-depth, outline.range(item)); });
    // Outer items first, and among those the last, since a use follows its declaration.
    std::ranges::sort(items, std::greater{});
    for (const auto& [depth, range] : items) out.push_back(remove_with_line(material.source, range));
  }
};

}  // namespace

const Pass& remove_items() {
  static const RemoveItems pass;
  return pass;
}

}  // namespace cushrink
