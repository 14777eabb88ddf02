#include <algorithm>

#include "passes/declarations/signature.h"
#include "passes/rewrite.h"
#include "passes/variables.h"
#include "source/literal.h"

namespace cushrink {
namespace {

// The constant that every call passes, or else 0.
std::string value_passed(const Node& parameter, const Nodes& calls, std::size_t index) {
  std::string value;
  for (const Node* call : calls) {
    const Nodes arguments = call->all(Role::argument);
    const Node* argument = index < arguments.size() ? arguments[index] : parameter.child(Role::initialiser);
    if (!argument || argument->value.empty()) return "0";
    const auto number = integer_value(*argument);
    const std::string passed =
        number && parameter.type.is_arithmetic() ? integer_literal(parameter.type, *number) : argument->value;
    if (!value.empty() && value != passed) return "0";
    value = passed;
  }
  return value.empty() ? "0" : value;
}

class RemoveParameters final : public Pass {
 public:
  std::string_view name() const override { return "remove-parameters"; }
  std::string_view summary() const override {
    return "Removes a parameter with its arguments, and makes its reads constant";
  }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* function : material.syntax->all(Kind::function)) {
      const std::optional<Nodes> calls = calls_of(*function);
      if (!calls && function->name != "main") continue;
      const Nodes parameters = function->all(Role::parameter);
      if (!calls) {
        const auto is_unused = [](const Node* parameter) { return parameter->uses.empty(); };
        if (!parameters.empty() && std::ranges::all_of(parameters, is_unused))
          out.push_back(Edit::replace(function->list_range, "()"));
        continue;
      }
      // A function that is only declared and never called goes whole.
      if (calls->empty() && !function->child(Role::body)) continue;
      for (std::size_t index = 0; index < parameters.size(); ++index) {
        const Node& parameter = *parameters[index];
        if (parameter.flags.is_variadic) break;
        const auto uses = remove_uses(parameter, value_passed(parameter, *calls, index));
        if (uses) out.push_back(remove_parameter(*function, *calls, index) + uses->edit);
      }
    }
  }
};

}  // namespace

const Pass& remove_parameters() {
  static const RemoveParameters pass;
  return pass;
}

}  // namespace cushrink
