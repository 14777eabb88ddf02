#include "passes/phrase.h"
#include "passes/rewrite.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

// The type that the value is converted to next, whatever its own.
const Type* converted_to(const Node& cast) {
  const Node& whole = with_parentheses(cast);
  const Node& parent = *whole.parent;
  if (parent.is(Kind::cast) || (parent.is(Kind::assignment) && parent.name == "=" && whole.role == Role::right))
    return &parent.type;
  return parent.is(Kind::return_statement) && parent.target && parent.target->is(Kind::function) &&
                 !parent.target->type_range.empty() && parent.target->type.is_arithmetic()
             ? &parent.target->type
             : nullptr;
}

bool changes_nothing(const Node& cast, const Node& operand) {
  if (cast.usage != Usage::read || cast.flags.in_template || !cast.type.is_scalar() || cast.type.spelling.empty())
    return false;
  if (cast.type.spelling == operand.type.spelling) return true;
  const Type* next = converted_to(cast);
  if (!next || !cast.type.is_arithmetic() || !operand.type.is_arithmetic()) return false;
  const bool only_low_bits_stay =
      next->is_integer() && cast.type.is_integer() && operand.type.is_integer() && next->size <= cast.type.size;
  return only_low_bits_stay || next->spelling == cast.type.spelling;
}

class DropCasts final : public Pass {
 public:
  std::string_view name() const override { return "drop-casts"; }
  std::string_view summary() const override { return "Drops a cast that changes nothing, and shortens a named cast"; }
  Traits traits() const override { return {.keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* cast : material.syntax->all(Kind::cast)) {
      const Node* operand = cast->child(Role::operand);
      if (!operand) continue;
      const std::string_view word = token_after(material.tokens, cast->range.begin).text;
      if (changes_nothing(*cast, *operand)) {
        out.push_back(replace_by_inner(*cast, *operand));
      } else if (word.ends_with("_cast") && word != "dynamic_cast" && !cast->type_range.empty()) {
        const Snippet text = "(" + Snippet(cast->type_range) + ")" + Phrase::of(*operand).within(Precedence::cast);
        out.push_back(replace_expression(*cast, {text, Precedence::cast}));
      }
    }
  }
};

}  // namespace

const Pass& drop_casts() {
  static const DropCasts pass;
  return pass;
}

}  // namespace cushrink
