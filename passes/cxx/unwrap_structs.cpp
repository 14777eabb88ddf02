#include <algorithm>

#include "passes/cxx/records.h"
#include "passes/cxx/types.h"
#include "passes/nesting.h"
#include "passes/rewrite.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

const Node* only_field(const Node& record) {
  const Nodes fields = fields_of(record);
  const bool is_all = fields.size() == 1 && std::ranges::all_of(record.children, [&](const Node* member) {
                        return member == fields[0]->parent || member->is({Kind::attribute, Kind::access});
                      });
  return is_all && !fields[0]->flags.has_hidden_uses && fields[0]->type_target != &record ? fields[0] : nullptr;
}

// `{x}` and `S{x}` become `x`.
Edit unwrap_list(const Material& material, const Node& list, const Node& field) {
  const Node* value = list.child(Role::argument);
  if (!value || list.is(Kind::member_initialiser)) return {};
  if (value->is(Kind::braces)) return keep_only(list.list_range, value->range);
  const bool follows_name =
      list.parent->is({Kind::variable, Kind::field}) && token_before(material.tokens, list.range.begin).text != "=";
  if (list.type_range.empty()) return follows_name ? Edit{} : keep_only(list.range, value->range);
  return value->type.spelling == field.type.spelling ? replace_by_inner(list, *value) : Edit{};
}

std::optional<Edit> unwrap(const Material& material, const Constructions& constructions, const Node& record,
                           const Node& field) {
  const std::string type = declaration_as(material, field, "");
  std::optional<Edit> edit = replace_type_everywhere(material, record, type);
  if (!edit || type.ends_with(']')) return {};
  *edit += record.parent->is({Kind::declaration, Kind::alias}) ? Edit::replace(record.range, type) : cut(record.range);
  for (const Node* other : record.redeclarations) *edit += Edit::remove(other->range);
  for (const Node* use : field.uses) {
    const Node* object = use->child(Role::object);
    if (!object) return {};
    *edit += Edit::replace({object->range.end, use->range.end}, use->flags.is_arrow ? "[0]" : "");
  }
  for (const Node* list : constructions.of(record)) *edit += unwrap_list(material, *list, field);
  return outermost(*edit);
}

class UnwrapStructs final : public Pass {
 public:
  std::string_view name() const override { return "unwrap-structs"; }
  std::string_view summary() const override { return "Replaces a struct of one field by that field's type"; }
  Traits traits() const override { return {.grows = true}; }

  void propose(const Material& material, Proposals& out) const override {
    const Constructions constructions(*material.syntax);
    for (const Node* record : material.syntax->all(Kind::record)) {
      const Node* field = only_field(*record);
      if (!field || record->flags.has_hidden_uses || record->flags.is_specialisation ||
          (record->name.empty() && record->parent->is(Kind::record)))
        continue;
      if (auto edit = unwrap(material, constructions, *record, *field)) out.push_back(std::move(*edit));
    }
  }
};

}  // namespace

const Pass& unwrap_structs() {
  static const UnwrapStructs pass;
  return pass;
}

}  // namespace cushrink
