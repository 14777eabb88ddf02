#include "passes/cxx/records.h"

#include <algorithm>

#include "passes/rewrite.h"
#include "passes/scopes.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

const Node* made_by(const Node& node) {
  if (node.is({Kind::braces, Kind::construct})) return record_of(node);
  if (!node.is(Kind::member_initialiser) || !node.target) return nullptr;
  return node.target->is(Kind::record) ? node.target : record_of(*node.target);
}

bool is_copy(const Node& node, const Node& record) {
  const Nodes arguments = node.all(Role::argument);
  return arguments.size() == 1 && record_of(*arguments.front()) == &record;
}

std::size_t position_of(const Node& field) {
  const Nodes fields = fields_of(scope_of(field));
  return std::ranges::find(fields, &field) - fields.begin();
}

}  // namespace

const Token& keyword_of(const Material& material, const Node& record) {
  return token_after(material.tokens, std::max(record.range.begin, record.template_range.end));
}

bool is_open(const Material& material, const Node& record) {
  return keyword_of(material, record).text != "class" && !record.child(Kind::access);
}

Nodes fields_of(const Node& record) {
  Nodes fields;
  for (const Node* member : record.children) {
    if (!member->is(Kind::declaration)) continue;
    for (const Node* field : member->all(Kind::field)) fields.push_back(field);
  }
  return fields;
}

Nodes constructors_of(const Node& record) {
  Nodes found = record.all(Kind::function);
  std::erase_if(found, [](const Node* one) {
    return !one->flags.is_special || one->name.starts_with('~') || one->name.starts_with("operator ");
  });
  return found;
}

bool is_aggregate(const Node& record) {
  return !record.flags.is_union && constructors_of(record).empty() &&
         std::ranges::none_of(record.children, [](const Node* member) {
           return member->is({Kind::base, Kind::record}) ? member->name.empty() : member->flags.is_virtual;
         });
}

const Node* record_named_by(const Node& base) {
  const Node* name = base.child(Kind::type_name);
  return name && name->target && name->target->is(Kind::record) ? name->target : nullptr;
}

Nodes initialisers_of(const Node& base) {
  const Node* name = base.child(Kind::type_name);
  Nodes found;
  for (const Node* constructor : constructors_of(*base.parent)) {
    for (const Node* initialiser :
         (constructor->target ? constructor->target : constructor)->all(Role::member_initialiser)) {
      const Node* type = initialiser->child(Kind::type_name);
      if (name && type && type->name == name->name) found.push_back(initialiser);
    }
  }
  return found;
}

const Node* record_of(const Node& node) { return node.type.kind == Type::Kind::record ? node.type_target : nullptr; }

std::string declaration_as(const Material& material, const Node& field, const std::string& name) {
  const Node& declaration = *field.parent;
  const Range specifiers{declaration.range.begin, declaration.child(Kind::field)->range.begin};
  const Node* width = field.type.kind == Type::Kind::array ? nullptr : field.child(Role::extent);
  const Range suffix{field.name_range.end, width ? field.name_range.end : initialiser_range(material, field).begin};
  std::string text = std::string(material.source.text(specifiers)) +
                     std::string(material.source.text({field.range.begin, field.name_range.begin})) + name +
                     std::string(material.source.text(suffix));
  if (constexpr std::string_view word = "mutable "; text.starts_with(word)) text.erase(0, word.size());
  return text.erase(text.find_last_not_of(" \t\n") + 1);
}

Constructions::Constructions(const Syntax& syntax) {
  for (const Node& node : syntax.nodes()) {
    if (const Node* record = made_by(node); record && !is_copy(node, *record)) by_record_[record].push_back(&node);
  }
}

const Nodes& Constructions::of(const Node& record) const {
  static const Nodes none;
  const auto found = by_record_.find(&record);
  return found == by_record_.end() ? none : found->second;
}

bool lists_fields(const Node& expression) {
  const Node& bare = expression.without_parentheses();
  const Node* record = made_by(bare);
  return record && is_aggregate(*record) && !is_copy(bare, *record);
}

Phrase field_value(const Node& expression, const Node& field, const Edit& changes) {
  const Node& bare = expression.without_parentheses();
  const Nodes values = bare.all(Role::argument);
  if (lists_fields(bare)) {
    const std::size_t position = position_of(field);
    const Node* value = position < values.size() ? values[position] : field.child(Role::initialiser);
    return value ? Phrase::of(*value, changes)
                 : Phrase::word(field.type.is_arithmetic() || field.type.kind == Type::Kind::pointer ? "0" : "{}");
  }
  const bool is_copied =
      bare.is({Kind::braces, Kind::construct}) && values.size() == 1 && record_of(*values.front()) == record_of(bare);
  return {Phrase::of(is_copied ? *values.front() : bare, changes).within(Precedence::postfix) + "." + field.name};
}

Edit remove_after_colon(const Material& material, const Node& item) {
  const Nodes items = item.parent->all(item.kind);
  if (items.size() > 1) return remove_item(items, item);
  return Edit::remove({token_before(material.tokens, item.range.begin).range.begin, item.range.end});
}

Edit remove_field(const Material& material, const Constructions& constructions, const Node& field) {
  Edit edit = remove_declarator(field);
  for (const Node* use : field.uses) {
    if (use->is(Kind::member_initialiser)) edit += remove_after_colon(material, *use);
  }
  const Node& record = scope_of(field);
  if (constructions.of(record).empty() || !is_aggregate(record)) return edit;
  const std::size_t position = position_of(field);
  for (const Node* list : constructions.of(record)) {
    if (const Nodes values = list->all(Role::argument); position < values.size()) edit += remove_item(values, position);
  }
  return edit;
}

}  // namespace cushrink
