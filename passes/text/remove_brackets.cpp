#include <map>

#include "passes/pass.h"
#include "source/declared_names.h"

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
    // A constructor's initialisers cannot stay without its body.
    std::map<std::size_t, std::size_t> head_ends;
    outline.for_each_item([&](Outline::Span item, int /*depth*/) {
      const std::optional<Definition> function = function_definition(outline, item);
      if (function) head_ends[outline.body(item).begin - 1] = function->head_end;
    });
    for (std::size_t at = 0; at < outline.all().end; ++at) {
      if (!outline.opens(at)) continue;
      const Range open = outline[at].range;
      const Range close = outline.closing_range(at);
      const bool braces = outline.text(at) == "{";
      const bool empty = outline.inside(at).begin == outline.inside(at).end;
      if (!braces) out.push_back(Edit::remove({open.begin, close.end}));
      const std::size_t first = head_ends.contains(at) ? head_ends[at] : at;
      if (braces) out.push_back(Edit::replace({outline[first].range.begin, close.end}, ";"));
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
