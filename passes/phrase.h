#pragma once

#include <string>
#include <string_view>

#include "source/syntax.h"

// Expressions that are moved or made up, with the parentheses that their new place needs and no others.
namespace cushrink {

enum class Precedence : std::uint8_t {
  comma,
  assignment,  // And the conditional.
  logical_or,
  logical_and,
  bitwise_or,
  bitwise_xor,
  bitwise_and,
  equality,
  relation,
  shift,
  sum,
  product,
  member_pointer,
  cast,
  unary,
  postfix,  // And what is tighter still.
};

struct Phrase {
  // The expression without the parentheses around it, and with the changes that lie inside it.
  static Phrase of(const Node& expression, const Edit& changes = {});
  // A name or a literal, which may be negative.
  static Phrase word(std::string text);
  static Phrase binary(const Phrase& left, std::string_view operation, const Phrase& right);

  Snippet within(Precedence required) const;
  // With a cast if the two are different scalar types.
  Phrase converted(const Type& from, const Type& to) const;

  Snippet text;
  Precedence precedence = Precedence::postfix;
};

Precedence precedence_of(const Node& expression);
// The loosest expression that can stand in this one's place.
Precedence required_at(const Node& place);
const Node& with_parentheses(const Node& expression);

// Both also replace the parentheses around `place`. `inner` lies inside it, and stays open to other edits.
Edit replace_expression(const Node& place, const Phrase& phrase);
Edit replace_by_inner(const Node& place, const Node& inner);

// The place takes only integers, or no zero.
bool wants_integer(const Node& place);
bool is_divisor(const Node& place);

}  // namespace cushrink
