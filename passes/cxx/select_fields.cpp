#include "passes/cxx/records.h"

namespace cushrink {
namespace {

class SelectFields final : public Pass {
 public:
  std::string_view name() const override { return "select-fields"; }
  std::string_view summary() const override {
    return "Replaces a field of a struct that is made on the spot by its value";
  }
  Traits traits() const override { return {.grows = true}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* member : material.syntax->all(Kind::member)) {
      const Node* object = member->child(Role::object);
      if (!object || !member->target || !member->target->is(Kind::field) || !member->type.is_scalar() ||
          !lists_fields(*object))
        continue;
      out.push_back(replace_expression(*member, field_value(*object, *member->target)));
    }
  }
};

}  // namespace

const Pass& select_fields() {
  static const SelectFields pass;
  return pass;
}

}  // namespace cushrink
