#include "passes/rewrite.h"

namespace cushrink {
namespace {

// The `const int ` of `const int a = 1, *b;`, if the declaration is short enough to share a line.
std::optional<Range> specifiers_of(const Material& material, const Node& declaration) {
  constexpr std::size_t longest = 60;
  const Node* first =
      declaration.child(Kind::variable) ? declaration.child(Kind::variable) : declaration.child(Kind::field);
  if (!declaration.is(Kind::declaration) || !first || !declaration.template_range.empty() ||
      declaration.range.size() > longest)
    return {};
  if (material.source.text(declaration.type_range) == "auto" ||
      declaration.children.front()->is({Kind::record, Kind::enumeration}))
    return {};
  return Range{declaration.range.begin, first->range.begin};
}

class JoinDeclarations final : public Pass {
 public:
  std::string_view name() const override { return "join-declarations"; }
  std::string_view summary() const override { return "Joins two neighbouring declarations of one type"; }
  Traits traits() const override { return {.keeps_behaviour = true, .last_resort = true}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* scope : material.syntax->all({Kind::unit, Kind::block, Kind::record})) {
      for (std::size_t index = 1; index < scope->children.size(); ++index) {
        const Node& before = *scope->children[index - 1];
        const auto first = specifiers_of(material, before);
        const auto second = specifiers_of(material, *scope->children[index]);
        if (!first || !second || token_hash(material.source.text(*first)) != token_hash(material.source.text(*second)))
          continue;
        const Range between{before.range.end - 1, second->begin};
        if (count_tokens(material, between) == 1) out.push_back(Edit::replace({between.begin, second->end}, ", "));
      }
    }
  }
};

}  // namespace

const Pass& join_declarations() {
  static const JoinDeclarations pass;
  return pass;
}

}  // namespace cushrink
