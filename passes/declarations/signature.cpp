#include "passes/declarations/signature.h"

#include "passes/rewrite.h"
#include "passes/variables.h"

namespace cushrink {
namespace {

Edit remove_variable_behind(const Node& argument) {
  const Node* variable = argument.is(Kind::reference) ? argument.target : nullptr;
  if (!variable || !variable->is(Kind::variable) || !is_local(*variable) || variable->parent->role != Role::statement)
    return {};
  const auto uses = remove_uses(*variable, "0", argument.range);
  return uses && !uses->was_read ? uses->edit + remove_declarator(*variable) : Edit{};
}

}  // namespace

Edit remove_parameter(const Node& function, const Nodes& calls, std::size_t index) {
  Edit edit = remove_item(function.all(Role::parameter), index);
  for (const Node* other : function.redeclarations) {
    if (const Nodes parameters = other->all(Role::parameter); index < parameters.size())
      edit += remove_item(parameters, index);
  }
  Range done;
  for (const Node* call : calls) {
    const Nodes arguments = call->all(Role::argument);
    if (index >= arguments.size() || done.contains(call->range)) continue;
    // `S s();` would declare a function.
    const bool is_last_of_declaration = arguments.size() == 1 && call->is(Kind::construct) && call->type_range.empty();
    edit += is_last_of_declaration ? Edit::remove(call->range) : remove_item(arguments, index);
    if (calls.size() == 1) edit += remove_variable_behind(*arguments[index]);
    done = arguments[index]->range;
  }
  return edit;
}

}  // namespace cushrink
