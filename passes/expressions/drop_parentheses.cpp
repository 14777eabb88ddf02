#include "passes/phrase.h"
#include "passes/rewrite.h"

namespace cushrink {
namespace {

class DropParentheses final : public Pass {
 public:
  std::string_view name() const override { return "drop-parentheses"; }
  std::string_view summary() const override { return "Drops parentheses that change nothing"; }
  Traits traits() const override { return {.keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* parentheses : material.syntax->all(Kind::parentheses)) {
      const Node* inner = parentheses->child(Role::operand);
      // Those of `decltype((a))` do change the type.
      if (!inner || parentheses->role == Role::none || parentheses->parent->is(Kind::parentheses)) continue;
      const Node& bare = inner->without_parentheses();
      if (precedence_of(bare) >= required_at(*parentheses)) {
        out.push_back(keep_only(parentheses->range, bare.range));
      } else if (&bare != inner) {
        out.push_back(keep_only(parentheses->range, bare.parent->range));
      }
    }
  }
};

}  // namespace

const Pass& drop_parentheses() {
  static const DropParentheses pass;
  return pass;
}

}  // namespace cushrink
