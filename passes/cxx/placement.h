#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>

#include "source/syntax.h"

// Where declarations outside functions may stand.
namespace cushrink {

// The declaration around a node that is a member of the file or of a namespace.
const Node& top_level_of(const Node& node);

// All that the node names is declared inside it, or by this offset.
bool needs_nothing_after(const Node& node, std::uint32_t offset);

bool defines_members_elsewhere(const Node& record);

// The types, functions and variables that are declared outside functions, by name.
class Globals {
 public:
  explicit Globals(const Syntax& syntax);

  // One of the file or of a namespace.
  bool has(std::string_view name) const { return top_level_.contains(name); }

  // `edit` writes `text` into the declaration `user`. If the text names what is defined later, one of the two moves as
  // well. Nothing if neither can.
  std::optional<Edit> with_names_in_sight(Edit edit, const Node& user, std::string_view text) const;

 private:
  std::unordered_map<std::string_view, const Node*> top_level_;
  std::unordered_map<std::string_view, const Node*> local_types_;
};

}  // namespace cushrink
