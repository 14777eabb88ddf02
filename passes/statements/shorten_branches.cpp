#include "passes/phrase.h"
#include "passes/rewrite.h"

namespace cushrink {
namespace {

bool is_plain_if(const Node* statement) {
  const Node* condition = statement ? plain_condition(*statement) : nullptr;
  return condition && condition->type.is_scalar() && statement->child(Role::body);
}

// The `a = b` that is all of a branch.
const Node* assignment_of(const Node* branch) {
  const Node* assignment = branch && branch->is(Kind::expression_statement) ? branch->child(Kind::assignment) : nullptr;
  const bool is_plain =
      assignment && assignment->name == "=" && assignment->children.size() == 2 && assignment->type.is_arithmetic();
  return is_plain && assignment->children[0]->is(Kind::reference) && !assignment->children[1]->is(Kind::braces)
             ? assignment
             : nullptr;
}

Edit shorten(const Node& choice) {
  const Node& condition = *choice.child(Role::condition);
  const Node* body = choice.child(Role::body);
  const Node* otherwise = choice.child(Role::otherwise);
  if (!otherwise) {
    if (!is_plain_if(body) || body->child(Role::otherwise)) return {};
    const Node& inner = *body->child(Role::condition);
    return Edit::replace({condition.range.begin, inner.range.end},
                         Phrase::binary(Phrase::of(condition), "&&", Phrase::of(inner)).text);
  }
  // Without its `else`, an `if` inside another could take that one's.
  if (body->is(Kind::empty_statement) && choice.role == Role::statement) {
    return Edit::replace({condition.range.begin, otherwise->range.begin},
                         "!" + Phrase::of(condition).within(Precedence::cast) + ") ");
  }
  const Node* first = assignment_of(body);
  const Node* second = assignment_of(otherwise);
  if (!first || !second || !first->children[0]->target || first->children[0]->target != second->children[0]->target)
    return {};
  if (first->children[1]->type.spelling != second->children[1]->type.spelling) return {};
  return Edit::replace(choice.range, Snippet(first->children[0]->range) + " = " +
                                         Phrase::of(condition).within(Precedence::logical_or) + " ? " +
                                         first->children[1]->range + " : " + second->children[1]->range + ";");
}

class ShortenBranches final : public Pass {
 public:
  std::string_view name() const override { return "shorten-branches"; }
  std::string_view summary() const override {
    return "Joins nested ifs, drops an empty branch, and turns two assignments into one";
  }
  Traits traits() const override { return {.keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* choice : material.syntax->all(Kind::if_statement)) {
      if (Edit edit = is_plain_if(choice) ? shorten(*choice) : Edit{}; !edit.replacements.empty())
        out.push_back(std::move(edit));
    }
  }
};

}  // namespace

const Pass& shorten_branches() {
  static const ShortenBranches pass;
  return pass;
}

}  // namespace cushrink
