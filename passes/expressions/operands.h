#pragma once

#include "source/syntax.h"

namespace cushrink {

// The expressions directly inside this one, without their parentheses. None for parentheses themselves.
Nodes operands_of(const Node& expression);
// The program is likely to compile with the operand in the place of the expression around it.
bool can_stand_in(const Node& operand, const Node& place);

// Another value of its type can take its place.
bool is_replaceable_value(const Node& node);
bool takes_zero(const Node& place);
// A loop's bound, or the extent of an array.
bool is_bound_or_size(const Node& literal);
// An element of a list that is too long to try them one by one.
bool is_in_long_table(const Node& element);

// The local arithmetic variables that have a value at a node.
class NumbersInScope {
 public:
  // Call for every node, in the order of the syntax.
  void advance_to(const Node& node);
  // In the order of their declarations.
  std::span<const Node* const> latest(std::size_t most) const;

 private:
  Nodes visible_;
};

}  // namespace cushrink
