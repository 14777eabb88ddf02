#include "passes/pass.h"
#include "source/outline.h"

namespace cushrink {
namespace {

class RemoveBrackets final : public Pass {
 public:
  std::string_view name() const override { return "remove-brackets"; }
  std::string_view summary() const override { return "Removes a pair of brackets, what is inside it, or both"; }
  Traits traits() const override { return {.needs = Needs::tokens, .last_resort = true}; }
  bool reads(Language /*language*/) const override { return true; }

  void propose(const Material& material, Proposals& out) const override {
    const Outline outline(material.tokens, material.dialect.language);
    for (std::size_t at = 0; at < outline.all().end; ++at) {
      if (!outline.opens(at)) continue;
      const Range open = outline[at].range;
      const Range close = outline.closing_range(at);
      const bool braces = outline.text(at) == "{";
      const bool empty = outline.inside(at).begin == outline.inside(at).end;
      if (!braces) out.push_back(Edit::remove({open.begin, close.end}));
      if (braces) out.push_back(Edit::replace({open.begin, close.end}, ";"));
      if (!empty) out.push_back(Edit::remove({open.end, close.begin}));
      if (!empty && outline.text(at) == "(") out.push_back(Edit::remove(open) + Edit::remove(close));
    }
  }
};

}  // namespace

const Pass& remove_brackets() {
  static const RemoveBrackets pass;
  return pass;
}

}  // namespace cushrink
