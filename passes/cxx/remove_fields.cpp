#include <set>

#include "passes/cxx/records.h"
#include "passes/nesting.h"
#include "passes/scopes.h"
#include "passes/variables.h"

namespace cushrink {
namespace {

// The constant that the field is given, if there is only one.
std::string value_of(const Constructions& constructions, const Node& field, std::size_t position) {
  std::set<std::string> values;
  const auto note = [&](const Node* value) {
    if (value && !value->value.empty()) values.insert(value->value);
  };
  note(field.child(Role::initialiser));
  for (const Node* use : field.uses) {
    if (use->usage == Usage::assigned) note(use->parent->child(Role::right));
    if (use->is(Kind::member_initialiser)) note(use->child(Role::argument));
  }
  for (const Node* list : constructions.of(scope_of(field))) {
    if (const Nodes listed = list->all(Role::argument); position < listed.size() && !list->target)
      note(listed[position]);
  }
  return values.size() == 1 ? *values.begin() : "0";
}

class RemoveFields final : public Pass {
 public:
  std::string_view name() const override { return "remove-fields"; }
  std::string_view summary() const override {
    return "Removes a field with what writes it, and makes its reads constant";
  }

  void propose(const Material& material, Proposals& out) const override {
    const Constructions constructions(*material.syntax);
    Proposals read;
    for (const Node* record : material.syntax->all(Kind::record)) {
      const Nodes fields = fields_of(*record);
      for (std::size_t position = 0; position < fields.size(); ++position) {
        const Node& field = *fields[position];
        const auto uses = remove_uses(field, value_of(constructions, field, position));
        if (uses)
          (uses->was_read ? read : out).push_back(outermost(remove_field(material, constructions, field) + uses->edit));
      }
    }
    out.insert(out.end(), read.begin(), read.end());
  }
};

}  // namespace

const Pass& remove_fields() {
  static const RemoveFields pass;
  return pass;
}

}  // namespace cushrink
