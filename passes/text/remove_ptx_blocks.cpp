#include "passes/text/outline.h"

namespace cushrink {
namespace {

class RemovePtxBlocks final : public Pass {
 public:
  std::string_view name() const override { return "remove-ptx-blocks"; }
  std::string_view summary() const override { return "Empties a basic block of a PTX function"; }
  Traits traits() const override { return {.needs = Needs::tokens}; }
  bool reads(Language language) const override { return language == Language::ptx; }

  void propose(const Material& material, Proposals& out) const override {
    const Outline outline(material);
    for (const Outline::Span function : outline.items(outline.all())) {
      Outline::Span block;
      const auto close_block = [&] {
        if (block.begin != block.end) out.push_back(remove_with_line(material.source, outline.range(block)));
        block = {};
      };
      // Labels and declarations stay, since the rest of the function may name them.
      for (const Outline::Span item : outline.items(outline.body(function))) {
        const bool declares = outline.text(item.begin) == "." && outline.text(item.begin + 1) != "loc";
        if (declares || outline.text(item.end - 1) == ":") {
          close_block();
          continue;
        }
        block = {block.begin == block.end ? item.begin : block.begin, item.end};
        if (outline.find(item, "bra") != item.end) close_block();
      }
      close_block();
    }
  }
};

}  // namespace

const Pass& remove_ptx_blocks() {
  static const RemovePtxBlocks pass;
  return pass;
}

}  // namespace cushrink
