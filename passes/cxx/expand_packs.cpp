#include <algorithm>
#include <set>

#include "passes/cxx/templates.h"
#include "passes/nesting.h"
#include "passes/rewrite.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

constexpr std::size_t longest_pack = 8;

std::size_t count_items(std::string_view list) {
  std::size_t count = list.empty() ? 0 : 1;
  std::ptrdiff_t depth = 0;
  for (const char letter : list) {
    depth += static_cast<int>(letter == '<' || letter == '(') - static_cast<int>(letter == '>' || letter == ')');
    count += depth == 0 && letter == ',' ? 1 : 0;
  }
  return count;
}

class PackExpander {
 public:
  PackExpander(const Material& material, const Node& pack, std::size_t length) : material_(material), length_(length) {
    add_pack(pack);
  }

  std::optional<Edit> edit() const {
    Edit edit;
    std::uint32_t done = 0;
    for (const Node* expansion : expansions_) {
      const std::optional<Edit> one = expansion && expansion->range.begin >= done ? expand(*expansion) : std::nullopt;
      if (!one) return {};
      edit += *one;
      done = expansion->range.end;
    }
    return edit;
  }

 private:
  // The `...` that belongs to the node and to no part of it. That of a base or a template argument lies just past it.
  const Token* ellipsis_of(const Node& node) const {
    for (const Token& token :
         tokens_in(material_.tokens,
                   {node.range.begin, node.range.end + (node.is({Kind::base, Kind::template_argument}) ? 1 : 0)})) {
      const auto holds_it = [&](const Node* part) { return part->range.contains(token.range); };
      if (token.text == "..." && std::ranges::none_of(node.children, holds_it)) return &token;
    }
    return nullptr;
  }

  // The template's pack, or a function's that it declares.
  void add_pack(const Node& pack) {
    expansions_.insert(&pack);
    names_.push_back(&pack);
    for (const Node* use : pack.uses) {
      names_.push_back(use);
      const Node* expansion = use->parent;
      while (expansion && !ellipsis_of(*expansion)) expansion = expansion->is_statement() ? nullptr : expansion->parent;
      if (expansion && expansion->is(Kind::parameter) && !expansions_.contains(expansion)) add_pack(*expansion);
      expansions_.insert(expansion);
    }
  }

  Snippet element(Range pattern, Range ellipsis, std::size_t index) const {
    Edit changes = Edit::remove(ellipsis);
    for (const Node* name : names_) {
      if (index > 0 && !name->name.empty())
        changes += Edit::replace(name->name_range, name->name + '_' + std::to_string(index + 1));
    }
    return copy_with(pattern, changes);
  }

  Snippet elements(Range pattern, Range ellipsis, std::string_view separator) const {
    Snippet text;
    for (std::size_t index = 0; index < length_; ++index)
      text += Snippet(index > 0 ? separator : "") + element(pattern, ellipsis, index);
    return text;
  }

  std::optional<Edit> expand(const Node& expansion) const {
    const Token* ellipsis = ellipsis_of(expansion);
    if (!ellipsis) return {};
    const bool is_fold = expansion.is_expression() && ellipsis->range.end != expansion.range.end;
    if (!is_fold) {
      const Range range{expansion.range.begin, std::max(expansion.range.end, ellipsis->range.end)};
      return Edit::replace(range, elements(range, ellipsis->range, ", "));
    }
    const Token& before = token_before(material_.tokens, ellipsis->range.begin);
    const std::string operation =
        ' ' + std::string((before.text == "(" ? token_after(material_.tokens, ellipsis->range.end) : before).text) +
        ' ';
    Snippet text;
    for (const Node* operand : expansion.children) {
      const bool is_pattern = std::ranges::any_of(names_, [&](const Node* name) { return operand->contains(*name); });
      text += Snippet(text.pieces.empty() ? "" : operation) +
              (is_pattern ? elements(operand->range, {}, operation) : operand->range);
    }
    return Edit::replace(expansion.range, "(" + text + ")");
  }

  const Material& material_;
  std::size_t length_;
  std::set<const Node*> expansions_;  // Null stands for one that was not found.
  Nodes names_;
};

// `sizeof...(pack)` names no pack in the tree.
Edit replace_lengths(const Material& material, const Node& owner, std::size_t length) {
  Edit edit;
  for (const Node& part : owner.subtree()) {
    const bool is_length = part.is(Kind::other_expression) && material.source.text(part.range).starts_with("sizeof...");
    if (is_length) edit += Edit::replace(part.range, std::to_string(length));
  }
  return edit;
}

class ExpandPacks final : public Pass {
 public:
  std::string_view name() const override { return "expand-packs"; }
  std::string_view summary() const override {
    return "Replaces a parameter pack that always has one length by that many parameters";
  }
  Traits traits() const override { return {.grows = true}; }

  void propose(const Material& material, Proposals& out) const override {
    const auto specialisations = specialisations_of(*material.syntax);
    for (const Node* pack : material.syntax->all(Kind::template_parameter)) {
      const Node& owner = *pack->parent;
      if (!pack->flags.is_variadic || pack->arguments.empty() || !owner.redeclarations.empty() ||
          specialisations.contains(&owner))
        continue;
      const std::size_t length = count_items(pack->arguments.front());
      const bool is_fixed =
          std::ranges::all_of(pack->arguments, [&](const std::string& list) { return count_items(list) == length; });
      if (!is_fixed || length == 0 || length > longest_pack) continue;
      if (auto edit = PackExpander(material, *pack, length).edit())
        out.push_back(outermost(*edit + replace_lengths(material, owner, length)));
    }
  }
};

}  // namespace

const Pass& expand_packs() {
  static const ExpandPacks pass;
  return pass;
}

}  // namespace cushrink
