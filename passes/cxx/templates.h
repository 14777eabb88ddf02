#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "passes/pass.h"
#include "source/syntax.h"

namespace cushrink {

// The parameter's argument, if all instantiations have the same.
std::optional<std::string> only_argument(const Node& parameter);

bool is_mentioned(const Material& material, const Node& parameter);

// Writes the argument in the place of each use of the parameter.
std::optional<Edit> substitute(const Material& material, const Node& parameter, const std::string& argument);
// The same for all parameters of a template, with the arguments that are written at one use of it.
std::optional<Edit> substitute_written(const Material& material, const Node& declaration, const Node& use);

// Takes the `<...>` off a use of what is no longer a template, and a `template` before it.
Edit remove_arguments(const Material& material, const Node& use);

// The explicit and partial specialisations of each template that has any.
std::unordered_map<const Node*, Nodes> specialisations_of(const Syntax& syntax);

}  // namespace cushrink
