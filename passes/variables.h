#pragma once

#include <optional>
#include <string>

#include "source/syntax.h"

// What is done with a variable or a parameter, read from its uses.
namespace cushrink {

// The `a[i].x` around a use of `a`, or the `*p` around `p`. The use itself if nothing is selected from it.
const Node& access_of(const Node& use);
// The expression statement that does nothing but assign to or step this expression, or null.
const Node* statement_that_writes(const Node& expression);
// The innermost statement or declaration around a node.
const Node& statement_of(const Node& node);

// Declared in a function, for one call of it.
bool is_local(const Node& variable);
// It keeps its first value. What a pointer points to may change.
bool is_only_read(const Node& variable);
// It can change where its name is not written: through a pointer, a reference, a lambda or a macro.
bool is_aliased(const Node& variable);
// The end of its scope runs code of this file.
bool has_destructor(const Node& variable);
// Wherever its names are in scope, the expression has the same value and no effect.
bool is_stable(const Node& expression);

struct VariableRemoval {
  Edit edit;
  bool was_read = false;
};

// Takes away the uses of a variable, but for those inside `gone`. A statement that writes, allocates or frees it goes,
// and so does a loop left empty. A read becomes `value`. Nothing if some use allows neither.
// A field's member initialisers stay.
std::optional<VariableRemoval> remove_uses(const Node& variable, const std::string& value = "0", Range gone = {});

// The call, launch or construct that this use of a function is part of, or null.
const Node* call_of(const Node& use);
// All calls of a function, if it is used in no other way and its signature is ours to change.
std::optional<Nodes> calls_of(const Node& function);

}  // namespace cushrink
