#include "passes/pass.h"
#include "source/outline.h"

namespace cushrink {
namespace {

class RemoveListItems final : public Pass {
 public:
  std::string_view name() const override { return "remove-list-items"; }
  std::string_view summary() const override { return "Removes one of the items that commas separate inside brackets"; }
  Traits traits() const override { return {.needs = Needs::tokens, .last_resort = true}; }
  bool reads(Language language) const override { return language != Language::text; }

  void propose(const Material& material, Proposals& out) const override {
    const Outline outline(material.tokens, material.dialect.language);
    for (std::size_t opener = 0; opener < outline.all().end; ++opener) {
      if (!outline.opens(opener)) continue;
      const Outline::Span list = outline.inside(opener);
      if (outline.find(list, ";") != list.end) continue;
      // An item goes with the comma before it. The first has none, and takes the one behind it.
      for (std::size_t comma = outline.find(list, ","), first = comma; comma < list.end;) {
        const std::size_t next = outline.find({comma + 1, list.end}, ",");
        const std::uint32_t end = next == list.end ? outline.closing_range(opener).begin : outline[next].range.begin;
        out.push_back(Edit::remove({outline[comma].range.begin, end}));
        if (comma == first) out.push_back(Edit::remove(outline.range({list.begin, comma + 1})));
        comma = next;
      }
    }
  }
};

}  // namespace

const Pass& remove_list_items() {
  static const RemoveListItems pass;
  return pass;
}

}  // namespace cushrink
