#pragma once

#include <optional>
#include <string>

#include "passes/pass.h"
#include "source/syntax.h"

namespace cushrink {

// Writes another type in the place of a type's name. Nothing where its text would not mean that type: a pointer in
// `T a, b;`, an array, a function.
std::optional<Edit> replace_type(const Material& material, const Node& use, std::string type);

// The same for each use of a declaration, but for those inside it.
std::optional<Edit> replace_type_everywhere(const Material& material, const Node& declaration, const std::string& type);

// Removes the `A::B::` or the `object.` before a name.
Edit unqualify(const Node& use);

}  // namespace cushrink
