#include "passes/cxx/templates.h"
#include "passes/cxx/types.h"
#include "passes/rewrite.h"

namespace cushrink {
namespace {

std::string text_of(const Material& material, const Snippet& snippet) {
  std::string text;
  for (const Snippet::Piece& piece : snippet.pieces) {
    const auto* range = std::get_if<Range>(&piece);
    text += range ? material.source.text(*range) : std::get<std::string>(piece);
  }
  return text;
}

std::optional<Edit> inline_alias(const Material& material, const Node& alias) {
  Edit edit = cut(alias.range);
  std::uint32_t done = 0;
  for (const Node* use : alias.uses) {
    const std::optional<Edit> arguments = substitute_written(material, alias, *use);
    if (!arguments || use->range.begin < done || use->template_range.empty() ||
        use->range.begin < use->name_range.begin)
      return {};
    const std::optional<Edit> one =
        replace_type(material, *use, text_of(material, copy_with(alias.type_range, *arguments)));
    if (!one) return {};
    edit += *one;
    done = use->range.end;
  }
  return edit;
}

class InlineAliasTemplates final : public Pass {
 public:
  std::string_view name() const override { return "inline-alias-templates"; }
  std::string_view summary() const override { return "Writes out each use of an alias template, and removes it"; }
  Traits traits() const override { return {.grows = true}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* alias : material.syntax->all(Kind::alias)) {
      if (alias->template_range.empty() || alias->type_range.empty() || alias->uses.empty() ||
          alias->parent->is(Kind::record))
        continue;
      if (auto edit = inline_alias(material, *alias)) out.push_back(std::move(*edit));
    }
  }
};

}  // namespace

const Pass& inline_alias_templates() {
  static const InlineAliasTemplates pass;
  return pass;
}

}  // namespace cushrink
