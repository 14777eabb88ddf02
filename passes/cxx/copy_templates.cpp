#include <algorithm>
#include <map>

#include "passes/cxx/placement.h"
#include "passes/cxx/templates.h"
#include "passes/rewrite.h"

namespace cushrink {
namespace {

constexpr std::size_t most_copies = 4;

Snippet plain_copy(const Node& declaration, const Edit& changes) {
  return copy_with(declaration.range, changes + Edit::remove(declaration.template_range)) + "\n";
}

// Where all arguments are deduced, the copies keep the name and overload it.
std::optional<Edit> as_overloads(const Material& material, const Globals& globals, const Node& function) {
  const Nodes parameters = function.all(Role::template_parameter);
  const auto tells_copies_apart = [](const Node* parameter) {
    return std::ranges::any_of(parameter->uses, [](const Node* use) { return use->enclosing({Kind::parameter}); });
  };
  if (!std::ranges::all_of(parameters, tells_copies_apart)) return {};
  Snippet copies;
  std::string written;
  for (std::size_t instance = 0; instance < parameters.front()->arguments.size(); ++instance) {
    Edit changes;
    for (const Node* parameter : parameters) {
      const std::optional<Edit> uses = substitute(material, *parameter, parameter->arguments.at(instance));
      if (!uses) return {};
      changes += *uses;
      written += parameter->arguments[instance] + ' ';
    }
    copies += plain_copy(function, changes);
  }
  return globals.with_names_in_sight(Edit::replace(function.range, copies), function, written);
}

// The constructors, the destructor and the class's name inside it.
Edit rename_inside(const Node& declaration, const std::string& name) {
  Edit edit = Edit::replace(declaration.name_range, name);
  for (const Node* member : declaration.children) {
    if (!member->flags.is_special || member->name.starts_with("operator ")) continue;
    edit += Edit::replace(member->name_range, member->name.starts_with('~') ? '~' + name : name);
  }
  for (const Node* use : declaration.uses) {
    if (declaration.contains(*use)) edit += Edit::replace({use->name_range.begin, use->range.end}, name);
  }
  return edit;
}

// Where all arguments are written, each list of them gets a copy with a name of its own.
std::optional<Edit> under_new_names(const Material& material, const Globals& globals, const Node& declaration,
                                    const Nodes& uses) {
  std::map<std::uint64_t, std::string> names;
  Snippet copies;
  Edit edit;
  std::string written;
  std::uint32_t done = 0;
  for (const Node* use : uses) {
    if (use->template_range.empty() || use->flags.in_template || use->range.begin < done) return {};
    done = use->range.end;
    const std::string_view arguments = material.source.text(use->template_range);
    const std::string name =
        names.empty() ? declaration.name : declaration.name + '_' + std::to_string(names.size() + 1);
    const auto [entry, is_new] = names.emplace(token_hash(arguments), name);
    edit += Edit::replace(use->name_range, entry->second) + remove_arguments(material, *use);
    if (!is_new) continue;
    const std::optional<Edit> changes = substitute_written(material, declaration, *use);
    if (!changes || names.size() > most_copies || (names.size() > 1 && globals.has(name))) return {};
    copies += plain_copy(declaration, *changes + rename_inside(declaration, name));
    written += arguments;
  }
  return globals.with_names_in_sight(edit + Edit::replace(declaration.range, copies), declaration, written);
}

class CopyTemplates final : public Pass {
 public:
  std::string_view name() const override { return "copy-templates"; }
  std::string_view summary() const override {
    return "Replaces a template that has a few instantiations by a plain copy for each";
  }
  Traits traits() const override { return {.grows = true}; }

  void propose(const Material& material, Proposals& out) const override {
    const auto specialisations = specialisations_of(*material.syntax);
    const Globals globals(*material.syntax);
    for (const Node* declaration : material.syntax->all({Kind::function, Kind::record})) {
      const Node* first = declaration->child(Role::template_parameter);
      if (!first || first->arguments.size() < 2 || first->arguments.size() > most_copies ||
          declaration->parent->flags.in_template)
        continue;
      if (specialisations.contains(declaration) || declaration->flags.is_specialisation ||
          declaration->flags.has_hidden_uses || !declaration->redeclarations.empty() ||
          defines_members_elsewhere(*declaration))
        continue;
      Nodes uses = declaration->uses;
      std::erase_if(uses,
                    [&](const Node* use) { return declaration->contains(*use) || use->is(Kind::member_initialiser); });
      const bool are_deduced = declaration->is(Kind::function) &&
                               std::ranges::all_of(uses, [](const Node* use) { return use->template_range.empty(); });
      auto edit = are_deduced ? as_overloads(material, globals, *declaration)
                              : under_new_names(material, globals, *declaration, uses);
      if (edit) out.push_back(std::move(*edit));
    }
  }
};

}  // namespace

const Pass& copy_templates() {
  static const CopyTemplates pass;
  return pass;
}

}  // namespace cushrink
