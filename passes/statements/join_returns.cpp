#include <algorithm>

#include "passes/phrase.h"
#include "passes/rewrite.h"

namespace cushrink {
namespace {

const Node* returned_by(const Node* statement) {
  const Node* value = statement && statement->is(Kind::return_statement) ? statement->child(Role::operand) : nullptr;
  return value && value->type.is_scalar() && !value->is(Kind::braces) ? value : nullptr;
}

// What runs if the condition is false, given that the body returns.
const Node* alternative_of(const Node& choice) {
  if (const Node* otherwise = choice.child(Role::otherwise)) return otherwise;
  if (choice.role != Role::statement) return nullptr;
  const Nodes& siblings = choice.parent->children;
  const auto next = std::ranges::upper_bound(siblings, &choice);
  return next == siblings.end() ? nullptr : *next;
}

// A function with one return can be inlined as an expression.
class JoinReturns final : public Pass {
 public:
  std::string_view name() const override { return "join-returns"; }
  std::string_view summary() const override { return "Turns an if between two returns into one return"; }
  Traits traits() const override { return {.keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* choice : material.syntax->all(Kind::if_statement)) {
      const Node* condition = plain_condition(*choice);
      if (!condition) continue;
      const Node* alternative = alternative_of(*choice);
      const Node* first = returned_by(choice->child(Role::body));
      const Node* second = returned_by(alternative);
      if (!first || !second || first->type.spelling != second->type.spelling) continue;
      out.push_back(Edit::replace({choice->range.begin, alternative->range.end},
                                  "return " + Phrase::of(*condition).within(Precedence::logical_or) + " ? " +
                                      first->range + " : " + Phrase::of(*second).within(Precedence::assignment) + ";"));
    }
  }
};

}  // namespace

const Pass& join_returns() {
  static const JoinReturns pass;
  return pass;
}

}  // namespace cushrink
