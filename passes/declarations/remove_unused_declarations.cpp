#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "passes/rewrite.h"

namespace cushrink {
namespace {

bool is_removable(const Node& node) {
  if (node.flags.has_hidden_uses || (node.target && !node.flags.is_specialisation)) return false;
  if (node.is(Kind::variable))
    return node.parent->role != Role::condition && !node.parent->parent->is(Kind::range_loop);
  // A type without a name is used by the declaration around it.
  if (node.is({Kind::record, Kind::enumeration}) && node.parent->is({Kind::declaration, Kind::alias})) return false;
  return node.is({Kind::name_space, Kind::function, Kind::record, Kind::enumeration, Kind::enumerator, Kind::alias,
                  Kind::other_declaration});
}

// Nothing outside uses it, or a name that it declares.
bool is_unused(const Node& declaration) {
  const auto is_unused_outside = [&](const Node& part) {
    return std::ranges::all_of(part.uses, [&](const Node* use) { return declaration.contains(*use); });
  };
  if (!is_unused_outside(declaration)) return false;
  if (declaration.is({Kind::function, Kind::variable})) return true;
  return std::ranges::all_of(declaration.subtree(), [&](const Node& part) {
    const bool is_exposed =
        part.parent->is({Kind::name_space, Kind::enumeration}) || part.parent->parent == &declaration;
    return !part.is_declaration() ||
           (is_unused_outside(part) &&
            !(is_exposed && part.flags.has_hidden_uses && declaration.is({Kind::name_space, Kind::enumeration})));
  });
}

class Cascade {
 public:
  explicit Cascade(const Node& first) : pending_{&first} {
    while (!pending_.empty()) {
      const Node& declaration = *pending_.back();
      pending_.pop_back();
      remove(declaration);
      for (const Node* other : declaration.redeclarations) remove(*other);
    }
  }

  Edit edit;

 private:
  void remove(const Node& declaration) {
    const bool is_alone = declaration.is(Kind::variable) && declaration.parent->all(Kind::variable).size() == 1;
    if (declaration.is(Kind::variable)) {
      edit += remove_declarator(declaration);
    } else if (declaration.is(Kind::enumerator)) {
      edit += remove_item(declaration.parent->all(Kind::enumerator), declaration);
    } else {
      const bool is_wrapped =
          declaration.parent->is({Kind::name_space, Kind::other_declaration}) && declaration.parent->list_range.empty();
      edit += Edit::remove(is_wrapped ? declaration.parent->range : declaration.range);
    }
    for (const Node& use : (is_alone ? *declaration.parent : declaration).subtree()) release(use, declaration);
  }

  void release(const Node& use, const Node& user) {
    const Node* used = use.target;
    if (!used || user.contains(*used) || used->contains(user) || !std::ranges::binary_search(used->uses, &use)) return;
    const bool goes_whole = used->is({Kind::function, Kind::record, Kind::alias}) ||
                            (used->is(Kind::variable) && used->parent->all(Kind::variable).size() == 1);
    std::unordered_set<const Node*>& gone = released_[used];
    if (gone.insert(&use).second && gone.size() == used->uses.size() && goes_whole && is_removable(*used))
      pending_.push_back(used);
  }

  Nodes pending_;
  // A use in a method is met twice if its class goes too.
  std::unordered_map<const Node*, std::unordered_set<const Node*>> released_;
};

class RemoveUnusedDeclarations final : public Pass {
 public:
  std::string_view name() const override { return "remove-unused-declarations"; }
  std::string_view summary() const override {
    return "Removes a declaration that nothing uses, with those that only it uses";
  }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node& node : material.syntax->nodes()) {
      if (node.is_declaration() && node.target && !node.flags.is_specialisation &&
          node.is({Kind::function, Kind::record}) && node.target < &node) {
        out.push_back(Edit::remove(node.range));
      }
      if (!is_removable(node) || !is_unused(node)) continue;
      out.push_back(Cascade(node).edit);
    }
  }
};

}  // namespace

const Pass& remove_unused_declarations() {
  static const RemoveUnusedDeclarations pass;
  return pass;
}

}  // namespace cushrink
