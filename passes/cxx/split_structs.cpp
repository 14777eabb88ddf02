#include <algorithm>
#include <map>
#include <ranges>

#include "passes/cxx/records.h"
#include "passes/nesting.h"
#include "passes/rewrite.h"
#include "passes/scopes.h"
#include "passes/variables.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

constexpr std::size_t most_fields = 16;

class Splitter {
 public:
  Splitter(const Material& material, Scopes& scopes, const Node& variable)
      : material_(material), scopes_(scopes), variable_(variable), record_(*record_of(variable)) {}

  std::optional<Edit> edit() {
    if (!std::ranges::all_of(variable_.uses, [&](const Node* use) { return note(*use); }) || names_.empty() ||
        names_.size() > most_fields)
      return {};
    for (auto& [field, name] : names_) name = name_for(*field);
    const std::optional<Edit> declarations = variable_.is(Kind::parameter) ? split_parameter() : split_variable();
    return declarations ? std::optional(outermost(*declarations)) : std::nullopt;
  }

 private:
  static const Node* field_selected(const Node& use) {
    const Node& parent = *with_parentheses(use).parent;
    return parent.is(Kind::member) && parent.target && parent.target->is(Kind::field) ? parent.target : nullptr;
  }

  static const Node* value_assigned(const Node& use) {
    return use.usage == Usage::assigned && statement_that_writes(use) ? with_parentheses(use).parent->child(Role::right)
                                                                      : nullptr;
  }

  bool note(const Node& use) {
    if (const Node* field = field_selected(use)) {
      names_[field];
      return &scope_of(*field) == &record_;
    }
    if (value_assigned(use)) return true;
    const bool is_copied =
        use.usage == Usage::read || (use.parent->is(Kind::return_statement) && !variable_.type.is_reference);
    if (!is_copied || record_.name.empty() || material_.dialect.language == Language::c) return false;
    for (const Node* field : fields_of(record_)) names_[field];
    return !has_array();
  }

  bool has_array() const {
    return std::ranges::any_of(std::views::keys(names_),
                               [](const Node* field) { return field->type.kind == Type::Kind::array; });
  }

  // Each field's value is taken from its own copy of the expression.
  bool can_take_apart(const Node& value) const {
    if (record_of(value) != &record_) return false;
    return lists_fields(value) || (!has_array() && (names_.size() == 1 || !value.flags.has_effects));
  }

  std::string name_for(const Node& field) {
    const auto is_hidden = [&](const Node* use) { return scopes_.is_taken(field.name, *use); };
    const Node& scope = scope_of(variable_);
    if (std::ranges::none_of(variable_.uses, is_hidden) && scopes_.claim(field.name, scope) == field.name)
      return field.name;
    return scopes_.claim(variable_.name + '_' + field.name, scope);
  }

  Snippet for_each_field(const char* separator, const auto& text) const {
    Snippet all;
    for (const auto& [field, name] : names_) all += Snippet(all.pieces.empty() ? "" : separator) + text(*field, name);
    return all;
  }

  std::optional<Edit> replace_uses() const {
    Edit edit;
    for (const Node* use : std::views::reverse(variable_.uses)) {
      const Node& parent = *with_parentheses(*use).parent;
      if (const Node* field = field_selected(*use)) {
        edit += Edit::replace(parent.range, names_.at(field));
      } else if (const Node* value = value_assigned(*use)) {
        if (!can_take_apart(*value) || has_array()) return {};
        const Edit inner = take_inside(edit, parent.range);
        const Snippet text = for_each_field("; ", [&](const Node& one, const std::string& name) {
          return name + " = " + field_value(*value, one, inner).within(Precedence::assignment);
        });
        const Node& statement = *statement_that_writes(*use);
        edit += Edit::replace(statement.range, statement.role == Role::statement ? text + ";" : "{" + text + ";}");
      } else {
        edit += Edit::replace(
            use->range, variable_.type.spelling + "{" +
                            for_each_field(", ", [](const Node&, const std::string& name) { return name; }) + "}");
      }
    }
    return edit;
  }

  std::string declare(const Node& field, const std::string& name) const {
    const bool is_shared = variable_.type.is_reference && !variable_.type.is_const && !field.type.is_reference;
    return (variable_.type.is_volatile ? "volatile " : "") +
           declaration_as(material_, field, is_shared ? '&' + name : name);
  }

  std::optional<Edit> split_variable() const {
    const Node& declaration = *variable_.parent;
    const Node* value = variable_.child(Role::initialiser);
    std::optional<Edit> edit = replace_uses();
    if (!edit || (value && !can_take_apart(*value)) || (variable_.type.is_reference && has_array())) return {};
    std::string specifiers;
    for (const Token& token : tokens_in(material_.tokens, {declaration.range.begin, declaration.type_range.begin})) {
      if (token.text != "const" && token.text != "volatile") specifiers += std::string(token.text) + ' ';
    }
    const Snippet parts = for_each_field(" ", [&](const Node& field, const std::string& name) {
      Snippet text = specifiers + declare(field, name);
      if (value) text += " = " + field_value(*value, field).within(Precedence::assignment);
      if (!value && field.child(Role::initialiser)) text += initialiser_range(material_, field);
      return text + ";";
    });
    const Nodes declarators = declaration.all(Kind::variable);
    if (declarators.size() == 1) return *edit + Edit::replace(declaration.range, parts);
    if (declarators.front() != &variable_) return {};
    return *edit + Edit::insert(declaration.range.begin, parts + " ") +
           cut({variable_.range.begin, declarators[1]->range.begin});
  }

  std::optional<Edit> split_parameter() const {
    const Node& function = *variable_.parent;
    const std::optional<Nodes> calls = function.is(Kind::function) ? calls_of(function) : std::nullopt;
    std::optional<Edit> edit = replace_uses();
    if (!calls || !edit || has_array() || variable_.child(Role::initialiser)) return {};
    const Nodes parameters = function.all(Role::parameter);
    const std::size_t position = std::ranges::find(parameters, &variable_) - parameters.begin();
    const Snippet parts =
        for_each_field(", ", [&](const Node& field, const std::string& name) { return declare(field, name); });
    *edit += Edit::replace(variable_.range, parts);
    for (const Node* other : function.redeclarations)
      *edit += Edit::replace(other->all(Role::parameter).at(position)->range, parts);
    Range done;
    for (const Node* call : *calls) {
      const Nodes arguments = call->all(Role::argument);
      if (position >= arguments.size() || call->flags.in_template || function.contains(*call) ||
          done.contains(call->range))
        return {};
      const Node& argument = *arguments[position];
      if (!can_take_apart(argument)) return {};
      *edit += Edit::replace(done = argument.range, for_each_field(", ", [&](const Node& field, const std::string&) {
                               return field_value(argument, field).within(Precedence::assignment);
                             }));
    }
    return edit;
  }

  const Material& material_;
  Scopes& scopes_;
  const Node& variable_;
  const Node& record_;
  std::map<const Node*, std::string> names_;  // For each field that is needed, in order.
};

// Their names would need a qualifier outside it.
bool declares_types(const Node& record) {
  return std::ranges::any_of(fields_of(record), [&](const Node* field) {
    const Node* type = field->parent->children.front();
    return type->is({Kind::record, Kind::enumeration}) ||
           (type->is(Kind::type_name) && type->target && type->target->parent == &record);
  });
}

bool can_split(const Node& variable) {
  const Node* record = record_of(variable);
  if (!record || record->flags.in_template || declares_types(*record) || variable.flags.has_hidden_uses ||
      variable.target || !variable.redeclarations.empty())
    return false;
  if (variable.is(Kind::parameter))
    return !variable.flags.in_template && is_aggregate(*record) && !has_destructor(variable);
  const Node& declaration = *variable.parent;
  return declaration.parent->is({Kind::block, Kind::unit, Kind::name_space}) && !declaration.contains(*record) &&
         is_aggregate(*record) && !has_destructor(variable);
}

class SplitStructs final : public Pass {
 public:
  std::string_view name() const override { return "split-structs"; }
  std::string_view summary() const override {
    return "Replaces a variable or a parameter of a struct type by one for each field that is used";
  }
  Traits traits() const override { return {.grows = true}; }

  void propose(const Material& material, Proposals& out) const override {
    Scopes scopes(*material.syntax);
    for (const Node* variable : material.syntax->all({Kind::variable, Kind::parameter})) {
      if (!can_split(*variable)) continue;
      if (auto edit = Splitter(material, scopes, *variable).edit()) out.push_back(std::move(*edit));
    }
  }
};

}  // namespace

const Pass& split_structs() {
  static const SplitStructs pass;
  return pass;
}

}  // namespace cushrink
