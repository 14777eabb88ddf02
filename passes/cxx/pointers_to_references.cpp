#include <algorithm>

#include "passes/phrase.h"
#include "passes/rewrite.h"
#include "passes/variables.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

bool is_operator(const Node& node, std::string_view name) {
  return node.is(Kind::unary) && node.name == name && !node.flags.is_overloaded && node.child(Role::operand);
}

std::optional<Edit> make_reference(const Material& material, const Node& parameter, const Nodes& calls,
                                   std::size_t position) {
  const Token& star = token_before(material.tokens, parameter.name_range.begin);
  if (star.text != "*" || parameter.uses.empty() || parameter.flags.has_hidden_uses) return {};
  Edit edit = Edit::replace(star.range, "&");
  for (const Node* use : parameter.uses) {
    const Node& parent = *use->parent;
    if (parent.is(Kind::member)) {
      edit += Edit::replace(token_after(material.tokens, use->range.end).range, ".");
    } else if (is_operator(parent, "*")) {
      edit += replace_by_inner(parent, *use);
    } else {
      return {};
    }
  }
  for (const Node* call : calls) {
    const Nodes arguments = call->all(Role::argument);
    if (position >= arguments.size() || !is_operator(*arguments[position], "&")) return {};
    edit += cut(arguments[position]->name_range);
  }
  return edit;
}

class PointersToReferences final : public Pass {
 public:
  std::string_view name() const override { return "pointers-to-references"; }
  std::string_view summary() const override {
    return "Makes a reference of a parameter that is given an address and only followed";
  }

  void propose(const Material& material, Proposals& out) const override {
    if (material.dialect.language == Language::c) return;
    for (const Node* function : material.syntax->all(Kind::function)) {
      const std::optional<Nodes> calls = calls_of(*function);
      if (!calls || calls->empty() || function->flags.is_kernel || !function->redeclarations.empty()) continue;
      const Nodes parameters = function->all(Role::parameter);
      for (std::size_t position = 0; position < parameters.size(); ++position) {
        if (auto edit = make_reference(material, *parameters[position], *calls, position))
          out.push_back(std::move(*edit));
      }
    }
  }
};

}  // namespace

const Pass& pointers_to_references() {
  static const PointersToReferences pass;
  return pass;
}

}  // namespace cushrink
