#pragma once

#include "oracle/fault/cures.h"
#include "source/syntax.h"
#include "source/tokens.h"

// The changes of oracle/fault/cures.h that take more than a line to make.
namespace cushrink::changes {

std::optional<Change> same_macros(const Builds& builds);
std::optional<Change> same_flags(const Builds& builds);
std::optional<Change> launch_bounds(const Builds& builds);
std::optional<Change> no_contraction(const Builds& builds);
std::optional<Change> no_fast_math(const Builds& builds);
std::optional<Change> declared_asm(const Builds& builds);
std::optional<Change> no_assumption(const Builds& builds);
std::optional<Change> no_restrict(const Builds& builds);
std::optional<Change> writable_symbol(const Builds& builds);

// Flags that give the debug build the release build's macros.
std::vector<std::string> release_macros(const Settings& settings);

// What no_contraction does, at each product of the source.
Remedy round_products(const Syntax& syntax, const Settings& settings);

// Without the comments.
std::vector<Token> code_tokens(const Source& source);

// The kernel's name without namespaces, template arguments and parameters.
std::string bare_name(const std::string& mangled);

}  // namespace cushrink::changes
