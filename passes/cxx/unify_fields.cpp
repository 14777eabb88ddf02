#include <map>

#include "passes/cxx/records.h"
#include "passes/nesting.h"

namespace cushrink {
namespace {

class UnifyFields final : public Pass {
 public:
  std::string_view name() const override { return "unify-fields"; }
  std::string_view summary() const override { return "Lets the first field of a type stand in for a later one"; }

  void propose(const Material& material, Proposals& out) const override {
    const Constructions constructions(*material.syntax);
    for (const Node* record : material.syntax->all(Kind::record)) {
      std::map<std::string, const Node*> first_of_type;
      for (const Node* field : fields_of(*record)) {
        if (field->uses.empty() || field->flags.has_hidden_uses) continue;
        const Node* first = first_of_type.emplace(declaration_as(material, *field, ""), field).first->second;
        if (first == field) continue;
        Edit edit = remove_field(material, constructions, *field);
        for (const Node* use : field->uses) {
          if (use->is(Kind::member)) edit += Edit::replace(use->name_range, first->name);
        }
        out.push_back(outermost(edit));
      }
    }
  }
};

}  // namespace

const Pass& unify_fields() {
  static const UnifyFields pass;
  return pass;
}

}  // namespace cushrink
