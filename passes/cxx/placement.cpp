#include "passes/cxx/placement.h"

#include <algorithm>
#include <set>

#include "passes/nesting.h"
#include "passes/rewrite.h"
#include "passes/scopes.h"

namespace cushrink {
namespace {

bool is_used_before(const Node& declaration, std::uint32_t offset) {
  return std::ranges::any_of(declaration.uses,
                             [&](const Node* use) { return use->range.begin < offset && !declaration.contains(*use); });
}

}  // namespace

const Node& top_level_of(const Node& node) {
  const Node* around = &node;
  while (!around->parent->is({Kind::unit, Kind::name_space})) around = around->parent;
  return *around;
}

bool needs_nothing_after(const Node& node, std::uint32_t offset) {
  return std::ranges::all_of(node.subtree(), [&](const Node& part) {
    const Node* target = part.target;
    if (!target || node.contains(*target) || target->is(Kind::name_space) || target->range.end <= offset) return true;
    return target->is(Kind::function) && !target->redeclarations.empty() &&
           target->redeclarations.front()->range.end <= offset;
  });
}

bool defines_members_elsewhere(const Node& record) {
  return std::ranges::any_of(record.children,
                             [](const Node* member) { return member->is(Kind::function) && member->target; });
}

Globals::Globals(const Syntax& syntax) {
  for (const Node* node : syntax.all({Kind::record, Kind::enumeration, Kind::alias, Kind::function, Kind::variable})) {
    if (node->target || node->name.empty()) continue;
    if (scope_of(*node).is({Kind::unit, Kind::name_space})) {
      top_level_.emplace(node->name, node);
    } else if (node->is({Kind::record, Kind::enumeration}) && node->enclosing_function()) {
      local_types_.emplace(node->name, node);
    }
  }
}

std::optional<Edit> Globals::with_names_in_sight(Edit edit, const Node& user, std::string_view text) const {
  const Node& place = top_level_of(user);
  std::set<const Node*> later;
  for (const Token& token : tokenize(text)) {
    const auto found = top_level_.find(token.text);
    if (found == top_level_.end() && local_types_.contains(token.text)) return {};
    if (found != top_level_.end() && found->second->range.begin >= place.range.end)
      later.insert(&top_level_of(*found->second));
  }
  if (later.empty()) return edit;
  if (std::ranges::any_of(later, [&](const Node* one) { return one->parent != place.parent; })) return {};
  const std::uint32_t end = (*later.rbegin())->range.end;
  if (!is_used_before(place, end)) {
    const Snippet moved = copy_with(place.range, edit);
    return outermost(cut(place.range) + Edit::insert(end, "\n" + moved) + edit);
  }
  Edit moves;
  for (const Node* one : later) {
    if (!needs_nothing_after(*one, place.range.begin)) return {};
    moves += Edit::insert(place.range.begin, Snippet(one->range) + "\n") + cut(one->range);
  }
  return moves + edit;
}

}  // namespace cushrink
