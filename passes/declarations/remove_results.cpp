#include <algorithm>

#include "passes/phrase.h"
#include "passes/rewrite.h"
#include "passes/variables.h"

namespace cushrink {
namespace {

class RemoveResults final : public Pass {
 public:
  std::string_view name() const override { return "remove-results"; }
  std::string_view summary() const override { return "Makes a function void when no call uses its result"; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* function : material.syntax->all(Kind::function)) {
      const std::optional<Nodes> calls = calls_of(*function);
      if (!calls || function->type.kind == Type::Kind::none || function->type_range.empty() ||
          !function->child(Role::body))
        continue;
      if (!std::ranges::all_of(*calls, [](const Node* call) { return call->usage == Usage::discarded; })) continue;
      Edit edit = Edit::replace(function->type_range, "void");
      for (const Node* other : function->redeclarations) edit += Edit::replace(other->type_range, "void");
      for (const Node& result : function->subtree()) {
        const Node* value =
            result.is(Kind::return_statement) && result.target == function ? result.child(Role::operand) : nullptr;
        if (!value) continue;
        const Snippet effects = value->flags.has_effects ? Snippet(value->range) + ";" : Snippet(" ");
        const bool is_last = function->child(Role::body)->children.back() == &result;
        edit += Edit::replace(result.range, is_last                    ? effects
                                            : value->flags.has_effects ? "{" + effects + " return; }"
                                                                       : "return;");
      }
      out.push_back(std::move(edit));
    }
  }
};

}  // namespace

const Pass& remove_results() {
  static const RemoveResults pass;
  return pass;
}

}  // namespace cushrink
