#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "source/outline.h"

// Guesses at what a C++ declaration declares, from its tokens alone.

namespace cushrink {

// Also `extern "C" { }`.
bool is_namespace(const Outline& outline, Outline::Span item);
// The definition of a struct, class or union.
bool is_class(const Outline& outline, Outline::Span item);
// None for an operator, which code uses without naming it, or for an assertion.
std::vector<std::string_view> declared_names(const Outline& outline, Outline::Span item);

struct Definition {
  std::size_t head_end = 0;   // Where its member initialisers begin, or else its body.
  bool is_qualified = false;  // It stands outside its class or namespace, where it could not be declared.
};

// Nothing unless the item is a function with a body, which a needless semicolon may follow.
std::optional<Definition> function_definition(const Outline& outline, Outline::Span item);

}  // namespace cushrink
