#include "passes/phrase.h"

#include <algorithm>
#include <map>

#include "passes/rewrite.h"

namespace cushrink {
namespace {

Precedence of_operator(std::string_view name) {
  using enum Precedence;
  static const std::map<std::string_view, Precedence> table = {{",", comma},
                                                               {"||", logical_or},
                                                               {"&&", logical_and},
                                                               {"|", bitwise_or},
                                                               {"^", bitwise_xor},
                                                               {"&", bitwise_and},
                                                               {"==", equality},
                                                               {"!=", equality},
                                                               {"<", relation},
                                                               {">", relation},
                                                               {"<=", relation},
                                                               {">=", relation},
                                                               {"<=>", relation},
                                                               {"<<", shift},
                                                               {">>", shift},
                                                               {"+", sum},
                                                               {"-", sum},
                                                               {"*", product},
                                                               {"/", product},
                                                               {"%", product},
                                                               {".*", member_pointer},
                                                               {"->*", member_pointer}};
  const auto found = table.find(name);
  return found == table.end() ? assignment : found->second;
}

Precedence above(Precedence precedence) { return static_cast<Precedence>(static_cast<int>(precedence) + 1); }

bool is_prefix_cast(const Node& cast) {
  const Node* operand = cast.child(Role::operand);
  return operand && operand->range.end == cast.range.end;
}

// The operator that takes this operand, without the `=` of a compound assignment.
std::string_view operator_above(const Node& place) {
  const Node& parent = *with_parentheses(place).parent;
  std::string_view name = parent.name;
  if (parent.is(Kind::assignment)) name.remove_suffix(1);
  return parent.is({Kind::unary, Kind::binary, Kind::assignment}) ? name : "";
}

}  // namespace

Phrase Phrase::of(const Node& expression, const Edit& changes) {
  const Node& bare = expression.without_parentheses();
  // A change of the whole has been given the parentheses that its old place needed.
  for (const Replacement& change : changes.replacements) {
    if (change.range == with_parentheses(bare).range) return {change.text, required_at(with_parentheses(bare))};
  }
  return {copy_with(bare.range, changes), precedence_of(bare)};
}

Phrase Phrase::word(std::string text) {
  const Precedence precedence = text.starts_with('-') ? Precedence::unary : Precedence::postfix;
  return {std::move(text), precedence};
}

Phrase Phrase::binary(const Phrase& left, std::string_view operation, const Phrase& right) {
  const Precedence own = of_operator(operation);
  return {left.within(own) + " " + operation + " " + right.within(above(own)), own};
}

Snippet Phrase::within(Precedence required) const { return precedence < required ? "(" + text + ")" : text; }

Phrase Phrase::converted(const Type& from, const Type& to) const {
  if (from.spelling == to.spelling || to.spelling.empty() || !to.is_scalar()) return *this;
  if (to.kind == Type::Kind::pointer && from.kind == Type::Kind::array) return *this;
  return {"(" + to.spelling + ")" + within(Precedence::cast), Precedence::cast};
}

Precedence precedence_of(const Node& expression) {
  switch (expression.kind) {
    case Kind::binary:
      return of_operator(expression.name);
    case Kind::assignment:
    case Kind::conditional:
    case Kind::other_expression:
      return Precedence::assignment;
    case Kind::unary:
      return expression.flags.is_postfix ? Precedence::postfix : Precedence::unary;
    case Kind::size_of:
      return Precedence::unary;
    case Kind::cast:
      return is_prefix_cast(expression) ? Precedence::cast : Precedence::postfix;
    default:
      return Precedence::postfix;
  }
}

Precedence required_at(const Node& place) {
  const Node& parent = *place.parent;
  const bool is_left = place.role == Role::left;
  switch (parent.kind) {
    case Kind::binary:
      return is_left ? of_operator(parent.name) : above(of_operator(parent.name));
    case Kind::assignment:
      return is_left ? Precedence::unary : Precedence::assignment;
    case Kind::conditional:
      return place.role == Role::condition || (!is_left && place.without_parentheses().is(Kind::assignment))
                 ? Precedence::logical_or
                 : Precedence::assignment;
    case Kind::unary:
      return parent.flags.is_postfix ? Precedence::postfix : Precedence::cast;
    case Kind::cast:
      return is_prefix_cast(parent) ? Precedence::cast : Precedence::assignment;
    case Kind::size_of:
      return Precedence::unary;
    case Kind::subscript:
      return is_left ? Precedence::postfix : Precedence::assignment;
    case Kind::member:
      return Precedence::postfix;
    case Kind::template_argument:
      return Precedence::sum;
    case Kind::parentheses:
      return Precedence::comma;
    case Kind::macro:
    case Kind::other_expression:
    case Kind::other_statement:
    case Kind::other_declaration:
      return std::max(Precedence::assignment, precedence_of(place));
    default:
      if (place.role == Role::callee) return Precedence::postfix;
      if (place.role == Role::configuration) return Precedence::sum;
      return parent.is_statement() && !parent.is(Kind::case_label) ? Precedence::comma : Precedence::assignment;
  }
}

const Node& with_parentheses(const Node& expression) {
  const Node* outermost = &expression;
  while (outermost->parent->is(Kind::parentheses)) outermost = outermost->parent;
  return *outermost;
}

Edit replace_expression(const Node& place, const Phrase& phrase) {
  const Node& whole = with_parentheses(place);
  return Edit::replace(whole.range, phrase.within(required_at(whole)));
}

Edit replace_by_inner(const Node& place, const Node& inner) {
  const Node& whole = with_parentheses(place);
  const Node& bare = inner.without_parentheses();
  if (precedence_of(bare) >= required_at(whole)) return keep_only(whole.range, bare.range);
  return keep_only(whole.range, bare.range, "(", ")");
}

bool wants_integer(const Node& place) {
  const Node& whole = with_parentheses(place);
  const std::string_view name = operator_above(place);
  return name == "%" || name == "&" || name == "|" || name == "^" || name == "~" || name == "<<" || name == ">>" ||
         whole.role == Role::extent || whole.parent->is({Kind::subscript, Kind::switch_statement, Kind::case_label}) ||
         (whole.parent->is_expression() && whole.parent->type.kind == Type::Kind::pointer);
}

bool is_divisor(const Node& place) {
  const std::string_view name = operator_above(place);
  return with_parentheses(place).role == Role::right && (name == "/" || name == "%");
}

}  // namespace cushrink
