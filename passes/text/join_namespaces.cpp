#include <utility>

#include "passes/text/remove_with_line.h"
#include "source/declared_names.h"
#include "source/outline.h"

namespace cushrink {
namespace {

using Span = Outline::Span;

class JoinNamespaces final : public Pass {
 public:
  std::string_view name() const override { return "join-namespaces"; }
  std::string_view summary() const override { return "Joins two blocks of one namespace that follow each other"; }
  Traits traits() const override { return {.needs = Needs::tokens, .keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    const Outline outline(material.tokens, material.dialect.language);
    const auto head = [&](Span item) { return Span{item.begin, outline.find(item, "{") + 1}; };
    const auto words = [&](Span span) {
      std::vector<std::string_view> found;
      for (std::size_t at = span.begin; at < span.end; ++at) found.push_back(outline.text(at));
      return found;
    };
    std::vector<Span> last_at_depth;
    outline.for_each_item([&](Span item, int depth) {
      if (!is_namespace(outline, item)) return;
      last_at_depth.resize(depth + 1);
      const Span last = std::exchange(last_at_depth.back(), item);
      if (last.begin == last.end || last.end != item.begin || outline.text(last.end - 1) != "}") return;
      if (words(head(last)) != words(head(item))) return;
      out.push_back(remove_with_line(material.source, outline.range({last.end - 1, head(item).end})));
    });
  }
};

}  // namespace

const Pass& join_namespaces() {
  static const JoinNamespaces pass;
  return pass;
}

}  // namespace cushrink
