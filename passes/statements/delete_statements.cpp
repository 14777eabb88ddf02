#include <algorithm>
#include <set>

#include "passes/rewrite.h"
#include "passes/variables.h"

namespace cushrink {
namespace {

// Without it the function would not compile, or would end without a result.
bool is_needed(const Node& statement) {
  if (statement.role == Role::body && !statement.parent->is_statement()) return true;
  const Node& block = *statement.parent;
  const Node* function = block.parent;
  const bool ends_function =
      block.is(Kind::block) && block.children.back() == &statement && function->is({Kind::function, Kind::lambda});
  if (ends_function && function->type.kind != Type::Kind::none && function->name != "main") return true;
  return statement.is(Kind::label) && !statement.uses.empty();
}

// The statement that goes when this use must.
const Node& user_of(const Node& use) {
  const Node& statement = statement_of(use);
  return statement.role == Role::init || statement.role == Role::condition ? *statement.parent : statement;
}

// Long chains would take quadratic time, and take most of the function with them.
constexpr std::size_t most_declarations = 8;

std::optional<Edit> with_users(const Node& first) {
  Edit edit;
  std::set<const Node*> seen = {&first};
  Nodes declarations = {&first};
  for (std::size_t next = 0; next < declarations.size(); ++next) {
    if (next == most_declarations) return {};
    for (const Node* variable : declarations[next]->all(Kind::variable)) {
      if (variable->flags.has_hidden_uses) return {};
      for (const Node* use : variable->uses) {
        const Node& user = user_of(*use);
        if (is_needed(user)) return {};
        if (!seen.insert(&user).second) continue;
        edit += remove_statement(user);
        if (user.is(Kind::declaration)) declarations.push_back(&user);
      }
    }
  }
  return edit + remove_statement(first);
}

// Outer statements come first, since they are the largest.
class DeleteStatements final : public Pass {
 public:
  std::string_view name() const override { return "delete-statements"; }
  std::string_view summary() const override {
    return "Deletes a statement, or a declaration with the statements that use it";
  }

  void propose(const Material& material, Proposals& out) const override {
    std::vector<Proposals> by_depth;
    for (const Node& node : material.syntax->nodes()) {
      const bool is_branch =
          node.role == Role::otherwise || (node.role == Role::body && node.parent->is({Kind::case_label, Kind::label}));
      const bool is_then = node.role == Role::body && node.parent->child(Role::otherwise);
      const bool is_candidate = node.role == Role::statement || is_branch || is_then;
      if (!is_candidate || is_needed(node) || (node.is_declaration() && !node.is(Kind::declaration))) continue;
      if (node.is(Kind::empty_statement) && node.role == Role::body) continue;
      const std::optional<Edit> edit = node.is(Kind::declaration) ? with_users(node) : remove_statement(node);
      if (!edit) continue;
      std::size_t depth = 0;
      for (const Node* around = node.parent; around; around = around->parent) depth += around->is(Kind::block);
      by_depth.resize(std::max(by_depth.size(), depth + 1));
      by_depth[depth].push_back(*edit);
    }
    for (Proposals& level : by_depth) std::ranges::move(level, std::back_inserter(out));
  }
};

}  // namespace

const Pass& delete_statements() {
  static const DeleteStatements pass;
  return pass;
}

}  // namespace cushrink
