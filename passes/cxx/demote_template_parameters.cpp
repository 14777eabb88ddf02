#include <algorithm>

#include "passes/cxx/templates.h"
#include "passes/rewrite.h"
#include "passes/variables.h"

namespace cushrink {
namespace {

bool can_be_a_variable(const Node* parameter) {
  return parameter->type.is_scalar() && !parameter->flags.is_variadic && !parameter->child(Role::initialiser) &&
         std::ranges::none_of(parameter->uses, [](const Node* use) {
           return use->flags.needs_constant || use->enclosing({Kind::lambda});
         });
}

// The items go to the front of the list, where no default argument is in their way.
Edit prepend(const Nodes& items, const Node& owner, Role role) {
  const Range range{items.front()->range.begin, items.back()->range.end};
  return Edit::insert(owner.list_range.begin + 1, Snippet(range) + (owner.child(role) ? ", " : ""));
}

std::optional<Edit> demote(const Material& material, const Node& function, const Nodes& parameters) {
  Edit edit = cut(function.template_range) + prepend(parameters, function, Role::parameter);
  for (const Node* use : function.uses) {
    const Node* call = call_of(*use);
    const Nodes arguments = use->all(Role::template_argument);
    if (!call || call->list_range.empty() || arguments.size() != parameters.size()) return {};
    edit += remove_arguments(material, *use) + prepend(arguments, *call, Role::argument);
  }
  return edit;
}

class DemoteTemplateParameters final : public Pass {
 public:
  std::string_view name() const override { return "demote-template-parameters"; }
  std::string_view summary() const override { return "Makes ordinary parameters of a function template's numbers"; }

  void propose(const Material& material, Proposals& out) const override {
    const auto specialisations = specialisations_of(*material.syntax);
    for (const Node* function : material.syntax->all(Kind::function)) {
      const Nodes parameters = function->all(Role::template_parameter);
      if (parameters.empty() || function->uses.empty() || function->flags.has_hidden_uses ||
          function->list_range.empty())
        continue;
      if (!function->redeclarations.empty() || specialisations.contains(function) ||
          !std::ranges::all_of(parameters, can_be_a_variable))
        continue;
      if (auto edit = demote(material, *function, parameters)) out.push_back(std::move(*edit));
    }
  }
};

}  // namespace

const Pass& demote_template_parameters() {
  static const DemoteTemplateParameters pass;
  return pass;
}

}  // namespace cushrink
