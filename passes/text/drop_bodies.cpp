#include "passes/pass.h"
#include "source/declared_names.h"

namespace cushrink {
namespace {

using Span = Outline::Span;

// Most of a preprocessed file is the bodies of functions that only need to be declared. Nearly every one of these edits
// compiles, so they succeed by the thousand.
class DropBodies final : public Pass {
 public:
  std::string_view name() const override { return "drop-bodies"; }
  std::string_view summary() const override { return "Leaves only the declaration of a function, in a large file"; }
  Traits traits() const override { return {.needs = Needs::tokens}; }

  void propose(const Material& material, Proposals& out) const override {
    if (material.tokens.size() < tokens_of_a_large_file) return;
    const Outline outline(material.tokens, material.dialect.language);
    propose_in(outline, outline.all(), out);
  }

 private:
  static void propose_in(const Outline& outline, Span scope, Proposals& out) {
    for (const Span item : outline.items(scope)) {
      if (is_namespace(outline, item) || is_class(outline, item)) {
        propose_in(outline, outline.body(item), out);
      } else if (const std::optional<Definition> definition = function_definition(outline, item)) {
        const Span head{item.begin, outline.body(item).begin - 1};
        const auto has = [&](std::string_view word) { return outline.find(head, word) != head.end; };
        // The compiler needs these bodies.
        if (has("constexpr") || has("consteval") || (has("auto") && !has("->"))) continue;
        out.push_back(definition->is_qualified ? Edit::remove(outline.range(item))
                                               : Edit::replace(outline.range({definition->head_end, item.end}), ";"));
      }
    }
  }
};

}  // namespace

const Pass& drop_bodies() {
  static const DropBodies pass;
  return pass;
}

}  // namespace cushrink
