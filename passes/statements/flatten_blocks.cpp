#include <algorithm>

#include "passes/rewrite.h"
#include "passes/scopes.h"
#include "passes/variables.h"

namespace cushrink {
namespace {

// Its end runs a destructor, or it declares what cannot be renamed.
bool needs_its_scope(const Node& block) {
  return std::ranges::any_of(block.children, [](const Node* statement) {
    if (!statement->is(Kind::declaration)) return statement->is_declaration();
    return std::ranges::any_of(statement->all(Kind::variable),
                               [](const Node* variable) { return has_destructor(*variable); });
  });
}

Edit merge_into_parent(const Node& block, Scopes& scopes) {
  const bool is_jumped_over =
      std::ranges::any_of(block.children, &Node::is_declaration) &&
      (block.parent->parent->is(Kind::switch_statement) || block.parent->children.back()->is(Kind::label));
  if (needs_its_scope(block) || is_jumped_over) return {};
  Edit edit = keep_only(block.range, {block.range.begin + 1, block.range.end - 1});
  for (const Node* declaration : block.all(Kind::declaration)) {
    for (const Node* variable : declaration->all(Kind::variable)) {
      const std::string name = scopes.claim(variable->name, *block.parent, variable);
      if (name != variable->name && variable->flags.has_hidden_uses) return {};
      edit += rename(*variable, name);
    }
  }
  return edit;
}

// An `else` after the block would go to an `if` inside it.
bool shields_an_if(const Node& block) {
  const Node* last = block.children.front();
  while (last->is_statement() && !last->is({Kind::if_statement, Kind::block}) && !last->children.empty())
    last = last->children.back();
  if (!last->is(Kind::if_statement)) return false;
  for (const Node* part = &block; !part->parent->is(Kind::block) && part->parent->is_statement(); part = part->parent) {
    if (part->role == Role::body && part->parent->child(Role::otherwise)) return true;
  }
  return false;
}

Edit unbrace(const Node& block) {
  if (block.children.empty())
    return block.role == Role::otherwise ? remove_statement(block) : Edit::replace(block.range, ";");
  const Node& only = *block.children.front();
  if (block.children.size() > 1 || !only.is_statement() || only.is({Kind::other_statement, Kind::case_label}) ||
      shields_an_if(block))
    return {};
  return keep_only(block.range, only.range);
}

// Control gets to its target's end anyway.
bool is_idle_jump(const Node& jump) {
  if (!jump.target || !jump.children.empty()) return false;
  const Node* part = &jump;
  while (part->parent != jump.target) {
    const Node& parent = *part->parent;
    const bool ends_block = parent.is(Kind::block) && parent.children.back() == part;
    if (!parent.is(Kind::if_statement) && !ends_block) return false;
    part = &parent;
  }
  return true;
}

Edit simplified(const Node& node, Scopes& scopes) {
  if (node.is(Kind::block) && node.parent->is(Kind::block)) return merge_into_parent(node, scopes);
  if (node.is(Kind::block) && (node.parent->is_loop() || node.parent->is(Kind::if_statement))) return unbrace(node);
  if (node.is(Kind::label) && node.uses.empty() && !node.flags.has_hidden_uses && !node.children.empty()) {
    return keep_only(node.range, node.children.back()->range);
  }
  const bool is_empty =
      node.is(Kind::empty_statement) && (node.role == Role::statement || node.role == Role::otherwise);
  const bool is_idle = node.is({Kind::return_statement, Kind::continue_statement}) && is_idle_jump(node);
  return is_empty || is_idle ? remove_statement(node) : Edit{};
}

class FlattenBlocks final : public Pass {
 public:
  std::string_view name() const override { return "flatten-blocks"; }
  std::string_view summary() const override {
    return "Drops braces, empty statements, unused labels and jumps that change nothing";
  }
  Traits traits() const override { return {.keeps_behaviour = true}; }

  void propose(const Material& material, Proposals& out) const override {
    Scopes scopes(*material.syntax);
    for (const Node& node : material.syntax->nodes()) {
      if (Edit edit = simplified(node, scopes); !edit.replacements.empty()) out.push_back(std::move(edit));
    }
  }
};

}  // namespace

const Pass& flatten_blocks() {
  static const FlattenBlocks pass;
  return pass;
}

}  // namespace cushrink
