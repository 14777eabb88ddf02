#include "passes/scopes.h"

#include <algorithm>

namespace cushrink {
namespace {

const Node* outermost_function(const Node& node) {
  const Node* found = nullptr;
  for (const Node* around = &node; around; around = around->parent) {
    if (around->is({Kind::function, Kind::lambda})) found = around;
  }
  return found;
}

}  // namespace

const Node& scope_of(const Node& declaration) {
  const Node* scope = declaration.parent;
  while (scope->is({Kind::declaration, Kind::alias, Kind::enumeration, Kind::case_label, Kind::label}))
    scope = scope->parent;
  return *scope;
}

Edit rename(const Node& declaration, const std::string& name) {
  if (name == declaration.name) return {};
  Edit edit = Edit::replace(declaration.name_range, name);
  for (const Node* use : declaration.uses) {
    edit += use->is(Kind::goto_statement) ? Edit::replace(use->range, "goto " + name + ';')
                                          : Edit::replace(use->name_range, name);
  }
  return edit;
}

Scopes::Scopes(const Syntax& syntax) {
  for (const Node& node : syntax.nodes()) {
    const bool declares = (node.is_declaration() && !node.is(Kind::member_initialiser)) || node.is(Kind::label);
    if (node.name.empty()) continue;
    if (declares && node.enclosing_function()) {
      locals_[node.name].push_back(&node);
    } else if ((declares && !node.is(Kind::field)) ||
               (node.is({Kind::reference, Kind::type_name, Kind::macro}) && !node.target)) {
      others_.insert(node.name);
    }
  }
}

std::span<const Node* const> Scopes::locals_named(std::string_view name, const Node& place) const {
  const auto found = locals_.find(name);
  const Node* function = outermost_function(place);
  if (found == locals_.end() || !function) return {};
  const Nodes& all = found->second;
  return {std::ranges::lower_bound(all, function), std::ranges::upper_bound(all, &function->subtree().back())};
}

bool Scopes::hides(const Node& use, const Node& place) const {
  const std::span<const Node* const> locals = locals_named(use.name, place);
  for (auto local = std::ranges::lower_bound(locals, &place); local != locals.begin();) {
    if (scope_of(**--local).contains(place)) return *local != use.target;
  }
  return use.target && use.target->enclosing_function();
}

bool Scopes::can_move(const Node& expression, const Node& place) const {
  return std::ranges::none_of(expression.subtree(), [&](const Node& part) {
    const bool is_free = !part.target || !expression.contains(*part.target);
    return part.is({Kind::reference, Kind::type_name}) && is_free && hides(part, place);
  });
}

bool Scopes::is_taken(std::string_view name, const Node& scope, const Node* except) const {
  const Node* function = outermost_function(scope);
  const bool is_member =
      function && function->flags.is_method && std::ranges::any_of(function->subtree(), [&](const Node& part) {
        return part.is(Kind::member) && part.name == name && !part.child(Role::object);
      });
  return is_member || others_.contains(name) || std::ranges::any_of(locals_named(name, scope), [&](const Node* local) {
           return local != except && (local->is(Kind::label) || scope_of(*local).contains(scope));
         });
}

std::string Scopes::claim(const std::string& wanted, const Node& scope, const Node* except) {
  std::string name = wanted;
  for (int number = 2; is_taken(name, scope, except) || !claimed_.emplace(outermost_function(scope), name).second;
       ++number) {
    name = wanted + '_' + std::to_string(number);
  }
  return name;
}

}  // namespace cushrink
