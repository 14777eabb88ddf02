#include "source/syntax.h"

#include <algorithm>

#include "source/ask_clang.h"
#include "source/syntax_draft.h"
#include "support/wire.h"

namespace cushrink {

bool Node::is(std::initializer_list<Kind> kinds) const { return std::ranges::find(kinds, kind) != kinds.end(); }

const Node* Node::child(Role wanted) const {
  const auto found = std::ranges::find(children, wanted, &Node::role);
  return found == children.end() ? nullptr : *found;
}

const Node* Node::child(Kind wanted) const {
  const auto found = std::ranges::find(children, wanted, &Node::kind);
  return found == children.end() ? nullptr : *found;
}

Nodes Node::all(Role wanted) const {
  Nodes found = children;
  std::erase_if(found, [&](const Node* node) { return node->role != wanted; });
  return found;
}

Nodes Node::all(Kind wanted) const {
  Nodes found = children;
  std::erase_if(found, [&](const Node* node) { return node->kind != wanted; });
  return found;
}

const Node* Node::enclosing(std::initializer_list<Kind> kinds) const {
  const Node* ancestor = parent;
  while (ancestor && !ancestor->is(kinds)) ancestor = ancestor->parent;
  return ancestor;
}

std::span<const Node> Node::subtree() const {
  const Node* last = this;
  while (!last->children.empty()) last = last->children.back();
  return {this, last + 1};
}

bool Node::contains(const Node& other) const { return this <= &other && range.contains(other.range); }

const Node& Node::without_parentheses() const {
  const Node* inner = is(Kind::parentheses) ? child(Role::operand) : nullptr;
  return inner ? inner->without_parentheses() : *this;
}

Syntax::Syntax(Source source, std::vector<Node> nodes, bool has_errors)
    : source_(std::move(source)),
      nodes_(std::make_shared<const std::vector<Node>>(std::move(nodes))),
      has_errors_(has_errors) {}

Nodes Syntax::all(std::initializer_list<Kind> kinds) const {
  Nodes found;
  for (const Node& node : nodes()) {
    if (node.is(kinds)) found.push_back(&node);
  }
  return found;
}

std::optional<Syntax> parse(const Source& source, const Dialect& dialect) {
  if (dialect.language == Language::ptx || dialect.language == Language::text) return {};
  const std::optional<std::string> answer = ask_clang({.name = "parse", .text = source.text(), .dialect = dialect});
  if (!answer) return {};
  Drafts drafts = wire::decode<Drafts>(*answer);
  const bool has_errors = drafts.has_errors;
  std::vector<Node> nodes = link(std::move(drafts));
  if (has_errors && nodes.size() == 1) return {};
  derive_flags(nodes);
  return Syntax(source, std::move(nodes), has_errors);
}

}  // namespace cushrink
