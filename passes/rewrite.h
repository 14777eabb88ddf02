#pragma once

#include <string>

#include "passes/pass.h"
#include "source/syntax.h"

// Edits that several passes make, done so that the text stays well formed.
namespace cushrink {

// Removes text that the edit has copied or relies on. Unlike a removal, it conflicts with other edits inside it.
Edit cut(Range range);
// Leaves `inner` in the place of `outer`. Other edits inside `inner` still apply.
Edit keep_only(Range outer, Range inner, const Snippet& before = {}, const Snippet& after = {});
// The range's text with the changes that lie inside it. Of two that overlap, the outer or the earlier is made.
Snippet copy_with(Range range, const Edit& changes);

// Leaves a `;` where a statement must be.
Edit remove_statement(const Node& statement);
// One of a list, with a comma next to it.
Edit remove_item(const Nodes& list, std::size_t index);
Edit remove_item(const Nodes& list, const Node& item);
// A variable or a field, with its declaration if it is the only one there.
Edit remove_declarator(const Node& variable);
// The `= 1` of `int a = 1`.
Range initialiser_range(const Material& material, const Node& variable);

// The statements of a block if they can stand in `place` without its braces, and otherwise the statement itself.
Range unwrapped(const Node& statement, const Node& place);
// A block's statements, or the statement alone.
Nodes statements_of(const Node& statement);
// The condition of an `if` whose head is one expression that is decided at run time. Otherwise null.
const Node* plain_condition(const Node& choice);

std::size_t count_tokens(const Material& material, Range range);

}  // namespace cushrink
