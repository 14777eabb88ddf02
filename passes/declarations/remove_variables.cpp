#include "passes/rewrite.h"
#include "passes/variables.h"

namespace cushrink {
namespace {

class RemoveVariables final : public Pass {
 public:
  std::string_view name() const override { return "remove-variables"; }
  std::string_view summary() const override {
    return "Removes a variable with what allocates and writes it, and makes its reads constant";
  }

  void propose(const Material& material, Proposals& out) const override {
    Proposals read;
    for (const Node* variable : material.syntax->all(Kind::variable)) {
      if (variable->uses.empty() || variable->target || !variable->redeclarations.empty()) continue;
      if (variable->parent->role == Role::init || variable->parent->role == Role::condition) continue;
      const Node* initialiser = variable->child(Role::initialiser);
      const auto removal =
          remove_uses(*variable, initialiser && !initialiser->value.empty() ? initialiser->value : "0");
      if (removal) (removal->was_read ? read : out).push_back(removal->edit + remove_declarator(*variable));
    }
    out.insert(out.end(), read.begin(), read.end());
  }
};

}  // namespace

const Pass& remove_variables() {
  static const RemoveVariables pass;
  return pass;
}

}  // namespace cushrink
