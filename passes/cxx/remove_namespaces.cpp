#include <algorithm>
#include <set>

#include "passes/pass.h"
#include "passes/scopes.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

// Each name, with the first block of the namespace that declares it.
using Members = std::set<std::pair<const Node*, std::string_view>>;

const Node& first_block(const Node& space) { return *(space.target ? space.target : &space); }

bool can_clash(const Node& node) {
  return node.is({Kind::record, Kind::enumeration, Kind::alias, Kind::variable, Kind::function}) && !node.target &&
         !node.name.empty();
}

Members members_of(const Syntax& syntax) {
  Members members;
  for (const Node& node : syntax.nodes()) {
    if (can_clash(node) && scope_of(node).is({Kind::unit, Kind::name_space}))
      members.emplace(&first_block(scope_of(node)), node.name);
  }
  return members;
}

bool clashes(const Members& members, const Node& space) {
  for (auto member = members.lower_bound({&space, {}}); member != members.end() && member->first == &space; ++member) {
    if (members.contains({&first_block(*space.parent), member->second})) return true;
  }
  return false;
}

// Nothing if the namespace is a header's too.
std::optional<Edit> remove_qualifiers(const Material& material, const Node& space) {
  Edit edit;
  for (const Node* use : space.uses) {
    const Node& user = *use->parent;
    if (user.is({Kind::type_name, Kind::reference}) && !user.target && !user.flags.in_template) return {};
    const Node* declaration = use->enclosing({Kind::other_declaration});
    // A using declaration goes if the name will be in sight without it.
    const bool is_using = declaration && material.source.text(declaration->range).starts_with("using") &&
                          use->range.begin == use->name_range.begin && !use->parent->is(Kind::type_name);
    const Token& next = token_after(material.tokens, use->name_range.end);
    edit += Edit::remove(is_using || (declaration && next.text == ";") ? declaration->range
                                                                       : Range{use->name_range.begin, next.range.end});
  }
  // The `b` of `namespace a::b {` goes with `a`.
  const Node* inner = space.child(Kind::name_space);
  if (!inner || !inner->list_range.empty() || inner->name.empty()) return edit;
  const std::optional<Edit> more = remove_qualifiers(material, first_block(*inner));
  return more ? std::optional(edit + *more) : std::nullopt;
}

Edit unwrap(const Node& block) {
  if (block.list_range.empty()) return Edit::remove({block.range.begin, block.children.front()->range.begin});
  return Edit::remove({block.range.begin, block.list_range.begin + 1}) +
         Edit::remove({block.range.end - 1, block.range.end});
}

class RemoveNamespaces final : public Pass {
 public:
  std::string_view name() const override { return "remove-namespaces"; }
  std::string_view summary() const override {
    return "Moves what is in a namespace or an extern \"C\" block out of it";
  }

  void propose(const Material& material, Proposals& out) const override {
    const Members members = members_of(*material.syntax);
    for (const Node* space : material.syntax->all(Kind::name_space)) {
      if (space->target || space->children.empty() || (space->list_range.empty() && !space->name.empty()) ||
          clashes(members, *space))
        continue;
      std::optional<Edit> edit = remove_qualifiers(material, *space);
      if (!edit) continue;
      for (const Node* block : space->redeclarations) *edit += unwrap(*block);
      out.push_back(*edit + unwrap(*space));
    }
  }
};

}  // namespace

const Pass& remove_namespaces() {
  static const RemoveNamespaces pass;
  return pass;
}

}  // namespace cushrink
