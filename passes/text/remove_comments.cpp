#include "passes/text/remove_with_line.h"

namespace cushrink {
namespace {

class RemoveComments final : public Pass {
 public:
  std::string_view name() const override { return "remove-comments"; }
  std::string_view summary() const override { return "Removes a comment"; }
  Traits traits() const override { return {.needs = Needs::tokens}; }
  bool reads(Language language) const override { return language != Language::text; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Token& token : material.tokens) {
      if (token.kind == Token::Kind::comment) out.push_back(remove_with_line(material.source, token.range));
    }
  }
};

}  // namespace

const Pass& remove_comments() {
  static const RemoveComments pass;
  return pass;
}

}  // namespace cushrink
