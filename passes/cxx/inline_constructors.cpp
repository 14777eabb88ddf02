#include <algorithm>

#include "passes/cxx/constructors.h"
#include "passes/cxx/records.h"
#include "passes/rewrite.h"
#include "passes/variables.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

const Node* initialiser_of(const Node& constructor, const Node& field) {
  const auto found = std::ranges::find(constructor.children, &field, &Node::target);
  return found == constructor.children.end() ? nullptr : *found;
}

// What a member initialiser gives its field, as it can stand in a list or after `=`.
Snippet value_of(const Node& initialiser, const Edit& changes) {
  const Node& field = *initialiser.target;
  const Nodes arguments = initialiser.all(Role::argument);
  if (arguments.size() == 1 && (field.type.is_scalar() || record_of(*arguments[0]) == record_of(field)) &&
      field.type.kind != Type::Kind::array) {
    const Node& value = *arguments[0];
    return Phrase::of(value, changes)
        .converted(value.value.empty() ? value.type : field.type, field.type)
        .within(Precedence::assignment);
  }
  return "{" + copy_with({initialiser.list_range.begin + 1, initialiser.list_range.end - 1}, changes) + "}";
}

// `{a, b}`, if the constructor does no more than give the first fields values that do not need the object.
std::optional<Snippet> as_list(const Node& constructor, const Edit& changes) {
  const auto needs_object = [](const Node& part) {
    return part.is(Kind::this_pointer) || (part.is(Kind::member) && !part.child(Role::object));
  };
  if (!constructor.child(Role::body)->children.empty() || std::ranges::any_of(constructor.subtree(), needs_object))
    return {};
  Snippet list;
  std::size_t left = constructor.all(Role::member_initialiser).size();
  for (const Node* field : fields_of(*constructor.parent)) {
    const Node* initialiser = initialiser_of(constructor, *field);
    const Node* fallback = field->child(Role::initialiser);
    // A list would give a value to a field that the constructor leaves unset.
    if (!initialiser && !fallback && field->type.is_scalar()) return {};
    if (left == 0) continue;
    left -= initialiser ? 1 : 0;
    list += (initialiser ? value_of(*initialiser, changes)
             : fallback  ? fallback->range
                         : Snippet("{}")) +
            (left > 0 ? ", " : "");
  }
  return "{" + list + "}";
}

// `S s; s.x = a; body`
std::optional<Edit> as_statements(const Material& material, const Node& constructor, const Node& variable,
                                  Edit changes) {
  const Node& declaration = *variable.parent;
  if (!variable.is(Kind::variable) || !is_local(variable) || variable.type.is_reference ||
      declaration.role != Role::statement || declaration.all(Kind::variable).size() > 1) {
    return {};
  }
  for (const Node& part : constructor.subtree()) {
    if (part.is(Kind::member) && !part.child(Role::object))
      changes += Edit::replace(part.range, variable.name + "." + Snippet(part.range));
    if (part.is(Kind::this_pointer)) changes += replace_expression(part, {"&" + variable.name, Precedence::unary});
  }
  const bool is_deduced = material.source.text(declaration.type_range) == "auto";
  Snippet text = (is_deduced ? Snippet(variable.type.spelling) : declaration.type_range) + " " + variable.name + ";";
  for (const Node* initialiser : constructor.all(Role::member_initialiser)) {
    const Node& field = *initialiser->target;
    const Node* inner = record_of(field);
    if (field.type.is_const || field.type.is_reference || field.type.kind == Type::Kind::array ||
        (inner && !is_aggregate(*inner)))
      return {};
    text +=
        " " + variable.name + "." + Snippet(initialiser->name_range) + " = " + value_of(*initialiser, changes) + ";";
  }
  return Edit::replace(declaration.range, text + body_with(constructor, changes));
}

// `site` is a construction, or a variable that has no initialiser.
std::optional<Edit> inline_at(const Material& material, const Node& constructor, const Node& site) {
  const bool is_bare = site.is(Kind::variable);
  const std::optional<Edit> changes = bind_arguments(constructor, site.all(Role::argument));
  if (!changes || (!is_bare && site.list_range.empty())) return {};
  if (const std::optional<Snippet> list = as_list(constructor, *changes)) {
    return is_bare ? Edit::insert(site.range.end, *list) : Edit::replace(site.list_range, *list);
  }
  return as_statements(material, constructor, is_bare ? site : *site.parent, *changes);
}

std::optional<Edit> inline_everywhere(const Material& material, const Node& constructor, Nodes sites) {
  const bool sets_fields = std::ranges::all_of(constructor.all(Role::member_initialiser), [](const Node* one) {
    return one->target && one->target->is(Kind::field) && !one->list_range.empty();
  });
  if (!sets_fields) return {};
  std::ranges::sort(sites);
  Edit edit = cut(constructor.range);
  std::uint32_t done = 0;
  for (const Node* site : sites) {
    const std::optional<Edit> one = inline_at(material, constructor, *site);
    if (!one || site->range.begin < done) return {};
    edit += *one;
    done = site->range.end;
  }
  return edit;
}

class InlineConstructors final : public Pass {
 public:
  std::string_view name() const override { return "inline-constructors"; }
  std::string_view summary() const override {
    return "Replaces a struct's one constructor by lists in braces or by assignments";
  }
  Traits traits() const override { return {.grows = true}; }

  void propose(const Material& material, Proposals& out) const override {
    const Constructions constructions(*material.syntax);
    std::unordered_map<const Node*, Nodes> without_initialiser;
    for (const Node* variable : material.syntax->all(Kind::variable)) {
      if (!variable->child(Role::initialiser) && !variable->flags.is_static)
        without_initialiser[record_of(*variable)].push_back(variable);
    }
    for (const Node* record : material.syntax->all(Kind::record)) {
      const Nodes constructors = constructors_of(*record);
      const bool is_plain = std::ranges::none_of(
          record->children, [](const Node* member) { return member->is(Kind::base) || member->flags.is_virtual; });
      if (constructors.size() != 1 || !is_plain || record->flags.in_template || !is_open(material, *record)) continue;
      Nodes sites = constructions.of(*record);
      std::ranges::copy(without_initialiser[record], std::back_inserter(sites));
      if (auto edit = inline_everywhere(material, *constructors.front(), sites)) out.push_back(std::move(*edit));
    }
  }
};

}  // namespace

const Pass& inline_constructors() {
  static const InlineConstructors pass;
  return pass;
}

}  // namespace cushrink
