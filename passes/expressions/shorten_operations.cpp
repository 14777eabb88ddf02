#include "passes/phrase.h"
#include "passes/rewrite.h"
#include "source/literal.h"

namespace cushrink {
namespace {

const Node* bare(const Node& parent, Role role) {
  const Node* child = parent.child(role);
  return child ? &child->without_parentheses() : nullptr;
}

bool is_operation(const Node* node, Kind kind, std::string_view name) {
  return node && node->is(kind) && node->name == name && !node->flags.is_overloaded && !node->children.empty();
}

Edit shorten_assignment(const Material& material, const Node& assignment) {
  const Node* left = bare(assignment, Role::left);
  const Node* right = bare(assignment, Role::right);
  if (!left || !right || left->flags.has_effects || right->flags.has_effects) return {};
  const bool steps = (assignment.name == "+=" || assignment.name == "-=") && integer_value(*right) == 1;
  if (steps && assignment.usage == Usage::discarded && left->type.is_integer()) {
    return replace_expression(
        assignment, {assignment.name.substr(0, 1) + assignment.name[0] + Phrase::of(*left).within(Precedence::unary),
                     Precedence::unary});
  }
  if (assignment.name != "=" || !right->is(Kind::binary) || right->flags.is_overloaded || right->children.size() != 2)
    return {};
  const bool commutes = right->name.size() == 1 &&
                        std::string_view("+*&|^").find(right->name) != std::string_view::npos &&
                        left->type.is_arithmetic();
  if (!commutes && right->name != "-" && right->name != "/" && right->name != "%" && right->name != "<<" &&
      right->name != ">>")
    return {};
  for (const bool swapped : {false, true}) {
    const Node& same = right->children[swapped]->without_parentheses();
    if ((swapped && !commutes) ||
        token_hash(material.source.text(same.range)) != token_hash(material.source.text(left->range)))
      continue;
    const Snippet other = Phrase::of(*right->children[!swapped]).within(Precedence::assignment);
    return Edit::replace({assignment.name_range.begin, assignment.range.end}, right->name + "= " + other);
  }
  return {};
}

Edit shorten(const Material& material, const Node& node) {
  if (node.flags.is_overloaded || node.flags.in_template) return {};
  if (node.is(Kind::assignment)) return shorten_assignment(material, node);
  const Node* operand = bare(node, node.is(Kind::member) ? Role::object : Role::operand);
  if (node.is(Kind::member) && is_operation(operand, Kind::unary, node.flags.is_arrow ? "&" : "*")) {
    const Snippet object = Phrase::of(*operand->children.front()).within(Precedence::postfix);
    return Edit::replace({node.range.begin, node.name_range.begin}, object + (node.flags.is_arrow ? "." : "->"));
  }
  if (is_operation(&node, Kind::unary, "*") && is_operation(operand, Kind::unary, "&"))
    return replace_by_inner(node, *operand->children.front());
  const bool is_element = is_operation(&node, Kind::unary, "*") && is_operation(operand, Kind::binary, "+") &&
                          operand->children.back()->type.is_integer();
  if (is_element) {
    return replace_expression(node, {Phrase::of(*operand->children.front()).within(Precedence::postfix) + "[" +
                                     Phrase::of(*operand->children.back()).text + "]"});
  }
  if (is_operation(&node, Kind::unary, "&") && is_operation(operand, Kind::subscript, "")) {
    return replace_expression(
        node, Phrase::binary(Phrase::of(*operand->children.front()), "+", Phrase::of(*operand->children.back())));
  }
  const bool is_first = node.is(Kind::subscript) && node.children.size() == 2 && integer_value(*node.children[1]) == 0;
  if (is_first && node.children[0]->type.kind == Type::Kind::pointer &&
      required_at(with_parentheses(node)) < Precedence::postfix) {
    return replace_expression(node, {"*" + Phrase::of(*node.children[0]).within(Precedence::cast), Precedence::unary});
  }
  return {};
}

class ShortenOperations final : public Pass {
 public:
  std::string_view name() const override { return "shorten-operations"; }
  std::string_view summary() const override {
    return "Writes an operation in fewer tokens, such as a += b for a = a + b";
  }
  Traits traits() const override { return {.keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node& node : material.syntax->nodes()) {
      if (Edit edit = shorten(material, node); !edit.replacements.empty()) out.push_back(std::move(edit));
    }
  }
};

}  // namespace

const Pass& shorten_operations() {
  static const ShortenOperations pass;
  return pass;
}

}  // namespace cushrink
