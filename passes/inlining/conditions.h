#pragma once

#include "passes/pass.h"
#include "passes/scopes.h"

// When inlining keeps what a program does.
namespace cushrink {

// The body can be copied to this call, and its names will mean there what they mean now.
bool can_copy_body(const Material& material, const Scopes& scopes, const Node& call);

// The statement before which the call could be made instead, or null.
const Node* statement_to_precede(const Node& call);

// The argument can be written in the place of each use of the parameter.
bool can_substitute(const Node& argument, const Node& parameter, const Node& function);

}  // namespace cushrink
