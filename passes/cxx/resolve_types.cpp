#include "passes/cxx/types.h"
#include "passes/rewrite.h"

namespace cushrink {
namespace {

bool is_shorter(const Material& material, const Type& type, Range written) {
  return type.is_arithmetic() && !type.spelling.empty() &&
         tokenize(type.spelling).size() < count_tokens(material, written);
}

// The type of the whole declaration is the one that `type_range` spells.
bool has_plain_declarator(const Node& node) {
  if (node.is({Kind::variable, Kind::field})) return node.parent->all(node.kind).size() == 1;
  return node.is({Kind::parameter, Kind::function, Kind::cast, Kind::alias});
}

class ResolveTypes final : public Pass {
 public:
  std::string_view name() const override { return "resolve-types"; }
  std::string_view summary() const override {
    return "Replaces a trait, a decltype or another long name for a built-in type by that type";
  }

  void propose(const Material& material, Proposals& out) const override {
    Range done;
    for (const Node& node : material.syntax->nodes()) {
      if (node.is(Kind::type_name) && node.range != done && !node.type.is_const && !node.type.is_volatile &&
          !node.type.is_reference && is_shorter(material, node.type, node.range)) {
        if (auto edit = replace_type(material, node, node.type.spelling)) out.push_back(std::move(*edit));
      }
      // These have no type of their own in the tree, but what they declare has.
      const std::string_view written = material.source.text(node.type_range);
      if (written.find_first_of("<(") != std::string_view::npos && !written.ends_with('&') && !node.flags.in_template &&
          is_shorter(material, node.type, node.type_range) && has_plain_declarator(node) &&
          (written.ends_with('>') || written.ends_with(')'))) {
        out.push_back(Edit::replace(done = node.type_range, node.type.spelling));
      }
    }
  }
};

}  // namespace

const Pass& resolve_types() {
  static const ResolveTypes pass;
  return pass;
}

}  // namespace cushrink
