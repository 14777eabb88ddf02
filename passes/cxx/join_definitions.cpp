#include <algorithm>

#include "passes/rewrite.h"

namespace cushrink {
namespace {

bool can_move_into(const Node& definition, const Node& declaration) {
  const Node& record = *declaration.parent;
  const auto is_in_sight = [&](const Node& part) {
    const Node* target = part.target;
    if (!target || (part.flags.in_template && part.is({Kind::member, Kind::call})) || definition.contains(*target) ||
        target->range.begin < record.range.end)
      return true;
    return !target->is(Kind::record) && !target->redeclarations.empty() &&
           target->redeclarations.front()->range.begin < record.range.end;
  };
  const auto has_default = [](const Node* part) { return part->is(Kind::parameter) && part->child(Role::initialiser); };
  return std::ranges::all_of(definition.subtree(), is_in_sight) &&
         std::ranges::none_of(declaration.children, has_default);
}

class JoinDefinitions final : public Pass {
 public:
  std::string_view name() const override { return "join-definitions"; }
  std::string_view summary() const override { return "Moves a member function's definition into its class"; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* declaration : material.syntax->all(Kind::function)) {
      const Node* definition = declaration->target;
      if (!declaration->parent->is(Kind::record) || !definition || declaration->flags.is_specialisation ||
          !definition->child(Role::body))
        continue;
      if (declaration->list_range.empty() || definition->list_range.empty() ||
          !can_move_into(*definition, *declaration))
        continue;
      out.push_back(Edit::replace({declaration->list_range.begin, declaration->range.end},
                                  Range{definition->list_range.begin, definition->range.end}) +
                    cut(definition->range));
    }
  }
};

}  // namespace

const Pass& join_definitions() {
  static const JoinDefinitions pass;
  return pass;
}

}  // namespace cushrink
