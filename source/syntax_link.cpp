#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "source/syntax_draft.h"

namespace cushrink {
namespace {

// A node at this depth has no children, and an `other_` kind if it would have had some. So a pass may walk up or down
// from every node and still take linear time. The rest comes into view as the text around it goes.
constexpr std::size_t depth_limit = 200;

// Text that Clang does not divide as it is written has no parts in the usual roles.
void absorb_macro_bodies(Drafts& drafts) {
  for (std::size_t index = drafts.all.size(); index-- > 1;) {
    const Draft& draft = drafts.all[index];
    if (!draft.node.range.empty()) continue;
    drafts.used_unseen.push_back(draft.links.refers);
    Draft& parent = drafts.all[draft.links.parent];
    parent.node.flags.has_effects |= draft.node.flags.has_effects;
    if (!draft.node.is_expression()) continue;
    if (parent.node.is_statement()) parent.node.kind = Kind::other_statement;
    if (parent.node.is_expression()) {
      parent.node.kind = Kind::macro;
      drafts.used_unseen.push_back(std::exchange(parent.links.refers, 0));
    }
  }
}

std::vector<std::uint32_t> in_text_order(const std::deque<Draft>& drafts) {
  std::vector<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>> keys;
  for (std::uint32_t index = 1; index < drafts.size(); ++index) {
    const Range range = drafts[index].node.range;
    if (!range.empty()) keys.emplace_back(range.begin, ~range.end, index);
  }
  std::ranges::sort(keys);
  std::vector<std::uint32_t> order;
  order.reserve(keys.size());
  for (const auto& key : keys) order.push_back(std::get<2>(key));
  return order;
}

Role role_under(const Node& parent, const Node& child, bool is_meant_for_it) {
  if (parent.is(Kind::macro)) return Role::argument;
  if (child.is(Kind::template_argument)) return child.role;
  return is_meant_for_it && !parent.is(Kind::other_statement) ? child.role : Role::none;
}

class Linker {
 public:
  explicit Linker(Drafts& drafts) : drafts_(drafts), placed_(drafts.all.size()) {}

  std::vector<Node> run() {
    nest();
    link_declarations();
    for (Node& node : nodes_) link_use(node);
    for (Node& node : nodes_) link_call(node);
    for (const Entity entity : drafts_.used_unseen) {
      if (Node* node = find(entity)) node->flags.has_hidden_uses = true;
    }
    for (const Entity entity : drafts_.used) {
      if (Node* node = find(entity); node && node->uses.empty()) node->flags.has_hidden_uses = true;
    }
    return std::move(nodes_);
  }

 private:
  void nest() {
    const std::vector<std::uint32_t> order = in_text_order(drafts_.all);
    nodes_.reserve(order.size() + 1);
    std::vector<Node*> open = {&place(0)};
    for (const std::uint32_t index : order) {
      const Draft& draft = drafts_.all[index];
      const Range range = draft.node.range;
      while (open.size() > 1 && open.back()->range.end <= range.begin) open.pop_back();
      if (!open.back()->range.contains(range)) {
        drafts_.used_unseen.push_back(draft.links.refers);
        continue;
      }
      if (open.size() > depth_limit) {
        hide_in(*open.back(), draft);
        continue;
      }
      for (auto twin = open.rbegin(); twin != open.rend() && (*twin)->range == range; ++twin) {
        if ((*twin)->kind == draft.node.kind) placed_[index] = *twin;
      }
      if (placed_[index]) continue;
      Node& parent = *open.back();
      Node& node = place(index);
      node.role = role_under(parent, node, placed_[draft.links.parent] == &parent);
      node.parent = &parent;
      parent.children.push_back(&node);
      open.push_back(&node);
    }
  }

  void hide_in(Node& leaf, const Draft& part) {
    if (leaf.range == part.node.range && leaf.kind == part.node.kind) return;
    drafts_.used_unseen.push_back(part.links.refers);
    leaf.flags.has_effects |= part.node.flags.has_effects;
    drafts_.used_unseen.push_back(std::exchange(links_[&leaf - nodes_.data()].refers, 0));
    leaf.kind = leaf.is_expression()  ? Kind::other_expression
                : leaf.is_statement() ? Kind::other_statement
                                      : Kind::other_declaration;
  }

  Node& place(std::uint32_t index) {
    links_.push_back(drafts_.all[index].links);
    return *(placed_[index] = &nodes_.emplace_back(std::move(drafts_.all[index].node)));
  }

  void link_declarations() {
    std::unordered_map<Entity, Node*> chosen;
    for (Node& node : nodes_) {
      const Draft::Links& links = links_of(node);
      if (!links.declares) continue;
      Node*& choice = chosen[links.first_declaration];
      if (!choice || (links.is_definition && !links_of(*choice).is_definition)) choice = &node;
    }
    for (std::size_t index = 0; index < placed_.size(); ++index) {
      Node* node = placed_[index];
      if (!node || !links_of(*node).declares) continue;
      declared_[drafts_.all[index].links.declares] = chosen[links_of(*node).first_declaration];
    }
    declared_.erase(0);
  }

  void link_use(Node& node) {
    const Draft::Links& links = links_of(node);
    node.type_target = find(links.record);
    if (Node* chosen = find(links.declares); chosen && chosen != &node) {
      node.target = chosen;
      chosen->redeclarations.push_back(&node);
      return;
    }
    node.target = links.refers ? find(links.refers) : jump_target(node);
    const bool is_use =
        node.is(Kind::member_initialiser) || (!node.is_declaration() && !node.is(Kind::return_statement));
    if (node.target && is_use) edit(*node.target).uses.push_back(&node);
  }

  static const Node* jump_target(const Node& node) {
    if (node.is(Kind::return_statement)) return node.enclosing_function();
    if (!node.is({Kind::break_statement, Kind::continue_statement})) return nullptr;
    const Node* around = node.parent;
    while (around && !around->is_loop() && !(around->is(Kind::switch_statement) && node.is(Kind::break_statement))) {
      around = around->parent;
    }
    return around;
  }

  static void link_call(Node& node) {
    const Node* callee = node.child(Role::callee);
    if (!callee) return;
    callee = &callee->without_parentheses();
    node.name = callee->name;
    if (!node.target && callee->target && callee->target->is(Kind::function)) node.target = callee->target;
  }

  Node* find(Entity entity) const {
    const auto found = declared_.find(entity);
    return found == declared_.end() ? nullptr : found->second;
  }
  Node& edit(const Node& node) { return nodes_[&node - nodes_.data()]; }
  const Draft::Links& links_of(const Node& node) const { return links_[&node - nodes_.data()]; }

  Drafts& drafts_;
  std::vector<Node*> placed_;  // By draft.
  std::vector<Node> nodes_;
  std::vector<Draft::Links> links_;  // By node.
  std::unordered_map<Entity, Node*> declared_;
};

}  // namespace

std::vector<Node> link(Drafts drafts) {
  absorb_macro_bodies(drafts);
  return Linker(drafts).run();
}

}  // namespace cushrink
