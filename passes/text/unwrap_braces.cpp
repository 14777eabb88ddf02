#include "passes/pass.h"
#include "source/outline.h"

namespace cushrink {
namespace {

class UnwrapBraces final : public Pass {
 public:
  std::string_view name() const override { return "unwrap-braces"; }
  std::string_view summary() const override {
    return "Replaces a block, a loop or a namespace by what is inside its braces";
  }
  Traits traits() const override { return {.needs = Needs::tokens, .last_resort = true}; }

  void propose(const Material& material, Proposals& out) const override {
    const Outline outline(material.tokens, material.dialect.language);
    outline.for_each_item([&](Outline::Span item, int /*depth*/) {
      const Outline::Span body = outline.body(item);
      if (body.begin == body.end) return;
      const Range whole = outline.range(item);
      out.push_back(Edit::remove({whole.begin, outline[body.begin - 1].range.end}) +
                    Edit::remove({outline[body.end].range.begin, whole.end}));
    });
  }
};

}  // namespace

const Pass& unwrap_braces() {
  static const UnwrapBraces pass;
  return pass;
}

}  // namespace cushrink
