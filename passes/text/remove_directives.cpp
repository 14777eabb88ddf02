#include "passes/text/remove_with_line.h"
#include "source/outline.h"

namespace cushrink {
namespace {

class RemoveDirectives final : public Pass {
 public:
  std::string_view name() const override { return "remove-directives"; }
  std::string_view summary() const override { return "Removes an #include, a #pragma or a line marker"; }
  Traits traits() const override { return {.needs = Needs::tokens}; }

  void propose(const Material& material, Proposals& out) const override {
    const Outline outline(material.tokens, material.dialect.language);
    for (std::size_t at = 0; at + 1 < outline.all().end; ++at) {
      if (!outline[at].starts_directive()) continue;
      const Token& word = outline[at + 1];
      if (word.kind != Token::Kind::number && word.text != "include" && word.text != "pragma" && word.text != "line")
        continue;
      out.push_back(remove_with_line(material.source, outline.range(outline.first_item({at, outline.all().end}))));
    }
  }
};

}  // namespace

const Pass& remove_directives() {
  static const RemoveDirectives pass;
  return pass;
}

}  // namespace cushrink
