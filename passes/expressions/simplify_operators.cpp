#include "passes/pass.h"
#include "source/syntax.h"

namespace cushrink {
namespace {

std::string_view simpler(const Node& operation) {
  const std::string& name = operation.name;
  if (operation.flags.is_overloaded || operation.children.size() != 2) return {};
  const bool of_integers = operation.children[0]->type.is_integer() && operation.children[1]->type.is_integer();
  if (operation.is(Kind::assignment))
    return name != "=" && operation.role != Role::step && operation.type.is_arithmetic() ? "=" : "";
  if (name == "<=" || name == ">=") return std::string_view(name).substr(0, 1);
  if ((name == "&&" || name == "||") && of_integers) return std::string_view(name).substr(0, 1);
  return {};
}

class SimplifyOperators final : public Pass {
 public:
  std::string_view name() const override { return "simplify-operators"; }
  std::string_view summary() const override { return "Replaces an operator by a shorter one, such as += by ="; }
  Traits traits() const override { return {.last_resort = true}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* operation : material.syntax->all({Kind::binary, Kind::assignment})) {
      if (const std::string_view text = simpler(*operation); !text.empty())
        out.push_back(Edit::replace(operation->name_range, text));
    }
  }
};

}  // namespace

const Pass& simplify_operators() {
  static const SimplifyOperators pass;
  return pass;
}

}  // namespace cushrink
