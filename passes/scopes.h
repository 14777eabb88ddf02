#pragma once

#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

#include "source/syntax.h"

namespace cushrink {

// The block, loop, function, record or namespace in which a declaration can be seen.
const Node& scope_of(const Node& declaration);

// Changes the name in the declaration and in all its uses.
Edit rename(const Node& declaration, const std::string& name);

// Which names are declared where, for passes that move code.
class Scopes {
 public:
  explicit Scopes(const Syntax& syntax);

  // The name of `use`, written at `place`, would mean something else or nothing.
  bool hides(const Node& use, const Node& place) const;
  // No name in the expression is hidden at `place`.
  bool can_move(const Node& expression, const Node& place) const;
  // A new variable of this name in `scope` would clash with or hide another declaration than `except`.
  bool is_taken(std::string_view name, const Node& scope, const Node* except = nullptr) const;
  // A name for a new variable in `scope`: `wanted`, or else `wanted_2`, `wanted_3`... None is given twice in one
  // function, so edits that are made together do not clash.
  std::string claim(const std::string& wanted, const Node& scope, const Node* except = nullptr);

 private:
  std::span<const Node* const> locals_named(std::string_view name, const Node& place) const;

  std::unordered_map<std::string_view, Nodes> locals_;  // In the order of the text.
  std::set<std::string_view> others_;                   // Declared outside functions, or in a header.
  std::set<std::pair<const Node*, std::string>> claimed_;
};

}  // namespace cushrink
