#include <set>

#include "passes/cxx/records.h"
#include "passes/scopes.h"

namespace cushrink {
namespace {

// The record through which a member is named.
const Node* accessor_of(const Node& use) {
  if (const Node* object = use.child(Role::object)) return object->type_target;
  if (const Node* qualifier = use.child(Kind::type_name)) return qualifier->target;
  return use.enclosing({Kind::record});
}

// Each record with one whose members are named through it.
std::set<std::pair<const Node*, const Node*>> inherited_uses(const Syntax& syntax) {
  std::set<std::pair<const Node*, const Node*>> found;
  for (const Node* use : syntax.all({Kind::member, Kind::reference, Kind::type_name})) {
    if (use->target && scope_of(*use->target).is(Kind::record))
      found.emplace(accessor_of(*use), &scope_of(*use->target));
  }
  return found;
}

class RemoveBases final : public Pass {
 public:
  std::string_view name() const override { return "remove-bases"; }
  std::string_view summary() const override {
    return "Removes a base class whose members the derived class does not use";
  }

  void propose(const Material& material, Proposals& out) const override {
    const auto used = inherited_uses(*material.syntax);
    for (const Node* base : material.syntax->all(Kind::base)) {
      const Node* record = record_named_by(*base);
      if (record && used.contains({base->parent, record})) continue;
      Edit edit = remove_after_colon(material, *base);
      for (const Node* initialiser : initialisers_of(*base)) edit += remove_after_colon(material, *initialiser);
      out.push_back(std::move(edit));
    }
  }
};

}  // namespace

const Pass& remove_bases() {
  static const RemoveBases pass;
  return pass;
}

}  // namespace cushrink
