#include "passes/text/remove_with_line.h"
#include "source/outline.h"

namespace cushrink {
namespace {

// The end of the attribute that begins here, or `at` if none does.
std::size_t attribute_end(const Outline& outline, std::size_t at) {
  const std::string_view word = outline.text(at);
  const std::string_view next = outline.text(at + 1);
  if (word == "[" && next == "[" && outline.opens(at)) return outline.after(at);
  const bool is_keyword = word == "__attribute__" || word == "__declspec" || word == "alignas" || word == "noexcept";
  return is_keyword && next == "(" && outline.opens(at + 1) ? outline.after(at + 1) : at;
}

class RemoveAttributes final : public Pass {
 public:
  std::string_view name() const override { return "remove-attributes"; }
  std::string_view summary() const override { return "Removes an attribute, an alignas or a conditional noexcept"; }
  Traits traits() const override { return {.needs = Needs::tokens}; }

  void propose(const Material& material, Proposals& out) const override {
    const Outline outline(material.tokens, material.dialect.language);
    for (std::size_t at = 0; at < outline.all().end;) {
      const std::size_t end = attribute_end(outline, at);
      if (end > at) out.push_back(remove_with_line(material.source, outline.range({at, end})));
      at = std::max(end, at + 1);
    }
  }
};

}  // namespace

const Pass& remove_attributes() {
  static const RemoveAttributes pass;
  return pass;
}

}  // namespace cushrink
