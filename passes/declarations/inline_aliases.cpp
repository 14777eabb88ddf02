#include <algorithm>

#include "passes/rewrite.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

// `P a, b;`, `const P c` and `P(x)` mean something else with the text of a pointer, or of two words, in the place of P.
bool takes_text(const Material& material, const Node& alias, const Node& use) {
  const bool is_compound = alias.type.kind == Type::Kind::pointer || alias.type.is_reference;
  if (is_compound)
    return use.parent->all(Kind::variable).size() + use.parent->all(Kind::field).size() <= 1 &&
           token_before(material.tokens, use.range.begin).text != "const";
  return count_tokens(material, alias.type_range) == 1 || alias.type.kind == Type::Kind::record ||
         !use.parent->is(Kind::construct);
}

// `typedef struct { ... } S;` becomes `struct S { ... };`.
Edit name_the_type(const Node& alias, const Node& type) {
  return Edit::replace({alias.range.begin, type.list_range.begin},
                       Snippet(Range{type.range.begin, type.list_range.begin}) + alias.name + " ") +
         cut({type.range.end, alias.name_range.end});
}

class InlineAliases final : public Pass {
 public:
  std::string_view name() const override { return "inline-aliases"; }
  std::string_view summary() const override { return "Writes out a typedef or a using declaration"; }
  Traits traits() const override { return {.keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* alias : material.syntax->all(Kind::alias)) {
      if (alias->type_range.empty() || alias->uses.empty() || alias->flags.has_hidden_uses || alias->flags.in_template)
        continue;
      if (!alias->children.empty() && alias->children.front()->is({Kind::record, Kind::enumeration})) {
        const Node& type = *alias->children.front();
        const bool is_typedef = alias->name_range.begin >= type.range.end;
        if (is_typedef && type.name.empty() && type.range == alias->type_range &&
            material.dialect.language != Language::c)
          out.push_back(name_the_type(*alias, type));
        continue;
      }
      if (material.source.text(alias->type_range).find_first_of("([") != std::string_view::npos) continue;
      if (!std::ranges::all_of(alias->uses, [&](const Node* use) { return takes_text(material, *alias, *use); }))
        continue;
      const bool is_plain =
          alias->type.is_arithmetic() && !alias->type.is_const && !alias->type.is_volatile && !alias->type.is_reference;
      const Snippet type = is_plain ? Snippet(alias->type.spelling) : Snippet(alias->type_range);
      Edit edit = cut(alias->range);
      for (const Node* use : alias->uses) {
        const bool converts = use->parent->is(Kind::cast) && use->parent->range.begin == use->range.begin;
        edit += Edit::replace(
            use->range, converts && alias->type.spelling.find(' ') != std::string::npos ? "(" + type + ")" : type);
      }
      out.push_back(std::move(edit));
    }
  }
};

}  // namespace

const Pass& inline_aliases() {
  static const InlineAliases pass;
  return pass;
}

}  // namespace cushrink
