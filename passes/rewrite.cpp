#include "passes/rewrite.h"

#include <algorithm>

#include "passes/nesting.h"
#include "source/neighbours.h"

namespace cushrink {

Edit cut(Range range) { return Edit::replace(range, " "); }

Edit keep_only(Range outer, Range inner, const Snippet& before, const Snippet& after) {
  Edit edit;
  const auto trim = [&](Range margin, const Snippet& text) {
    if (!text.pieces.empty()) {
      edit += Edit::replace(margin, text);
    } else if (!margin.empty()) {
      edit += cut(margin);
    }
  };
  trim({outer.begin, inner.begin}, before);
  trim({inner.end, outer.end}, after);
  return edit;
}

Snippet copy_with(Range range, const Edit& changes) {
  Edit inside;
  for (const Replacement& change : changes.replacements) {
    if (range.contains(change.range)) inside.replacements.push_back(change);
  }
  Snippet text;
  std::uint32_t offset = range.begin;
  for (const Replacement& change : outermost(std::move(inside)).replacements) {
    text += Snippet(Range{offset, change.range.begin}) + change.text;
    offset = change.range.end;
  }
  return text + Range{offset, range.end};
}

Edit remove_statement(const Node& statement) {
  if (statement.role == Role::otherwise) {
    return Edit::remove({statement.parent->child(Role::body)->range.end, statement.range.end});
  }
  const bool is_needed = statement.role == Role::body || statement.parent->is({Kind::for_loop, Kind::other_statement});
  return is_needed ? Edit::replace(statement.range, ";") : Edit::remove(statement.range);
}

Edit remove_item(const Nodes& list, std::size_t index) {
  const Range range = list[index]->range;
  if (index + 1 < list.size()) return Edit::remove({range.begin, list[index + 1]->range.begin});
  // The last shares its comma with the one before, so the two cannot go together.
  return index == 0 ? Edit::remove(range) : cut({list[index - 1]->range.end, range.end});
}

Edit remove_item(const Nodes& list, const Node& item) {
  return remove_item(list, std::ranges::lower_bound(list, &item) - list.begin());
}

Edit remove_declarator(const Node& variable) {
  const Node& declaration = *variable.parent;
  const Nodes declarators = declaration.all(variable.kind);
  if (declarators.size() > 1) return remove_item(declarators, variable);
  const bool defines_type = declaration.children.front()->is({Kind::record, Kind::enumeration});
  return defines_type && !declaration.children.front()->name.empty() ? Edit::remove(variable.range)
                                                                     : remove_statement(declaration);
}

Range initialiser_range(const Material& material, const Node& variable) {
  const Node* initialiser = variable.child(Role::initialiser);
  if (!initialiser) return {variable.range.end, variable.range.end};
  const Token& before = token_before(material.tokens, initialiser->range.begin);
  return {before.text == "=" || before.text == "(" ? before.range.begin : initialiser->range.begin, variable.range.end};
}

Range unwrapped(const Node& statement, const Node& place) {
  const bool declares = std::ranges::any_of(statement.children, &Node::is_declaration);
  if (!statement.is(Kind::block) || declares || !place.parent->is(Kind::block)) return statement.range;
  return {statement.range.begin + 1, statement.range.end - 1};
}

Nodes statements_of(const Node& statement) {
  return statement.is(Kind::block) ? statement.children : Nodes{&statement};
}

const Node* plain_condition(const Node& choice) {
  if (!choice.is(Kind::if_statement) || choice.child(Role::init) || choice.flags.is_constexpr) return nullptr;
  const Node* condition = choice.child(Role::condition);
  return condition && condition->is_expression() ? condition : nullptr;
}

std::size_t count_tokens(const Material& material, Range range) { return tokens_in(material.tokens, range).size(); }

}  // namespace cushrink
