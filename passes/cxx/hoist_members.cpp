#include <algorithm>

#include "passes/cxx/placement.h"
#include "passes/cxx/types.h"
#include "passes/nesting.h"
#include "passes/rewrite.h"

namespace cushrink {
namespace {

// What the member declares, if that needs no object.
const Node* declared_by(const Node& member) {
  if (member.is({Kind::record, Kind::enumeration, Kind::alias})) return &member;
  const Nodes variables = member.is(Kind::declaration) ? member.all(Kind::variable) : Nodes{};
  return variables.size() == 1 ? variables.front() : nullptr;
}

Edit unqualify_uses(const Node& declaration) {
  Edit edit;
  for (const Node* use : declaration.uses) edit += unqualify(*use);
  for (const Node* enumerator : declaration.all(Kind::enumerator)) {
    for (const Node* use : enumerator->uses) {
      const Node* qualifier = use->child(Kind::type_name);
      if (qualifier && qualifier->target != &declaration) edit += unqualify(*use);
    }
  }
  return edit;
}

class HoistMembers final : public Pass {
 public:
  std::string_view name() const override { return "hoist-members"; }
  std::string_view summary() const override {
    return "Moves a type or a static variable out of the struct that declares it";
  }

  void propose(const Material& material, Proposals& out) const override {
    const Globals globals(*material.syntax);
    for (const Node* record : material.syntax->all(Kind::record)) {
      if (record->flags.in_template || &top_level_of(*record) != record) continue;
      for (const Node* member : record->children) {
        const Node* declared = declared_by(*member);
        if (!declared || declared->target || declared->flags.has_hidden_uses || globals.has(declared->name)) continue;
        if (std::ranges::any_of(declared->uses, [](const Node* use) { return use->flags.in_template; })) continue;
        const Edit uses = unqualify_uses(*declared);
        if (uses.replacements.empty() || !needs_nothing_after(*member, record->range.begin)) continue;
        out.push_back(Edit::insert(record->range.begin, copy_with(member->range, uses) + "\n") +
                      outermost(cut(member->range) + uses));
      }
    }
  }
};

}  // namespace

const Pass& hoist_members() {
  static const HoistMembers pass;
  return pass;
}

}  // namespace cushrink
