#include <algorithm>

#include "passes/pass.h"
#include "passes/scopes.h"
#include "passes/variables.h"

namespace cushrink {
namespace {

// The `sum` of `sum_2`, or nothing.
std::string original_name(const std::string& name) {
  const std::size_t last = name.find_last_not_of("0123456789");
  return last > 0 && last + 1 < name.size() && name[last] == '_' ? name.substr(0, last) : "";
}

class RestoreNames final : public Pass {
 public:
  std::string_view name() const override { return "restore-names"; }
  std::string_view summary() const override { return "Takes the number off a name that was changed to avoid a clash"; }
  Traits traits() const override { return {.keeps_behaviour = true, .last_resort = true}; }

  void propose(const Material& material, Proposals& out) const override {
    Scopes scopes(*material.syntax);
    for (const Node* variable : material.syntax->all(Kind::variable)) {
      const std::string name = original_name(variable->name);
      if (name.empty() || !is_local(*variable) || variable->flags.has_hidden_uses) continue;
      const Node& scope = scope_of(*variable);
      const bool is_declared_inside =
          std::ranges::any_of(scope.subtree(), [&](const Node& part) { return part.name == name; });
      if (!is_declared_inside && scopes.claim(name, scope) == name) out.push_back(rename(*variable, name));
    }
  }
};

}  // namespace

const Pass& restore_names() {
  static const RestoreNames pass;
  return pass;
}

}  // namespace cushrink
