#include <algorithm>

#include "passes/cxx/records.h"
#include "passes/rewrite.h"

namespace cushrink {
namespace {

bool can_be_left_out(const Node* member) {
  if (!member) return true;
  const Node* record = member->is(Kind::record) ? member : record_of(*member);
  if (member->type.is_const || member->type.is_reference) return false;
  if (!record) return true;
  const Nodes constructors = constructors_of(*record);
  return constructors.empty() || std::ranges::any_of(constructors, [](const Node* constructor) {
           const Node* first = constructor->child(Role::parameter);
           return !first || first->child(Role::initialiser);
         });
}

class RemoveMemberInitialisers final : public Pass {
 public:
  std::string_view name() const override { return "remove-member-initialisers"; }
  std::string_view summary() const override { return "Removes a constructor's initialiser, or a field's own"; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* node : material.syntax->all({Kind::member_initialiser, Kind::field})) {
      if (node->is(Kind::member_initialiser) && can_be_left_out(node->target)) {
        out.push_back(remove_after_colon(material, *node));
      } else if (node->child(Role::initialiser) && can_be_left_out(node)) {
        out.push_back(Edit::remove(initialiser_range(material, *node)));
      }
    }
  }
};

}  // namespace

const Pass& remove_member_initialisers() {
  static const RemoveMemberInitialisers pass;
  return pass;
}

}  // namespace cushrink
