#include "passes/cxx/constructors.h"

#include <algorithm>

#include "passes/phrase.h"
#include "passes/rewrite.h"
#include "passes/variables.h"

namespace cushrink {

std::optional<Edit> bind_arguments(const Node& constructor, const Nodes& arguments) {
  const Nodes parameters = constructor.all(Role::parameter);
  const bool returns =
      std::ranges::any_of(constructor.subtree(), [](const Node& part) { return part.is(Kind::return_statement); });
  if (!constructor.child(Role::body) || !constructor.template_range.empty() || returns ||
      arguments.size() > parameters.size())
    return {};
  Edit changes;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const Node& parameter = *parameters[index];
    const Node* argument = index < arguments.size() ? arguments[index] : parameter.child(Role::initialiser);
    if (!argument || (!parameter.type.is_reference && !is_only_read(parameter))) return {};
    if (argument->flags.has_effects && parameter.uses.size() != 1) return {};
    const Phrase value = Phrase::of(*argument).converted(argument->type, parameter.type);
    for (const Node* use : parameter.uses) changes += replace_expression(*use, value);
  }
  return changes;
}

Snippet body_with(const Node& constructor, const Edit& changes) {
  const Node& body = *constructor.child(Role::body);
  const bool declares = std::ranges::any_of(body.children, &Node::is_declaration);
  return copy_with(declares ? body.range : Range{body.range.begin + 1, body.range.end - 1}, changes);
}

}  // namespace cushrink
