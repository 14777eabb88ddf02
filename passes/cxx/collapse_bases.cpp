#include <algorithm>
#include <set>

#include "passes/cxx/constructors.h"
#include "passes/cxx/placement.h"
#include "passes/cxx/records.h"
#include "passes/cxx/templates.h"
#include "passes/nesting.h"
#include "passes/rewrite.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

class Collapse {
 public:
  Collapse(const Material& material, const Node& specifier, const Node& base)
      : material_(material), specifier_(specifier), base_(base), derived_(*specifier.parent) {}

  std::optional<Edit> edit() {
    const std::optional<Edit> arguments = substitute_written(material_, base_, *specifier_.child(Kind::type_name));
    if (!arguments) return {};
    changes_ = *arguments;
    bool is_needed = base_.flags.has_hidden_uses;
    Edit edit;
    for (const Node* use : base_.uses) {
      if (!use->is(Kind::type_name) || specifier_.contains(*use) || use->parent->is(Kind::member_initialiser)) continue;
      (base_.contains(*use) ? changes_ : edit) += Edit::replace(use->range, derived_.name);
      is_needed |= !base_.contains(*use) && (use < &derived_ || use->parent->is(Kind::base) ||
                                             (!derived_.template_range.empty() && !derived_.contains(*use)));
    }
    edit = is_needed ? Edit{} : edit + cut(base_.range);
    for (const Node* initialiser : initialisers_of(specifier_)) {
      const std::optional<Edit> inlined = inline_constructor(*initialiser);
      if (!inlined) return {};
      edit += *inlined;
    }
    return outermost(edit + replace_specifier() + remove_overrides() +
                     Edit::insert(derived_.list_range.begin + 1, inherited_members()));
  }

 private:
  // The text from the first node to the last.
  static Range span_of(const Nodes& nodes) { return {nodes.front()->range.begin, nodes.back()->range.end}; }

  Edit replace_specifier() const {
    const Nodes bases = base_.all(Kind::base);
    return bases.empty() ? remove_after_colon(material_, specifier_)
                         : Edit::replace(specifier_.range, copy_with(span_of(bases), changes_));
  }

  Edit remove_overrides() const {
    Edit edit;
    for (const Token& token : tokens_in(material_.tokens, derived_.list_range)) {
      if (token.text == "override") edit += Edit::remove(token.range);
    }
    return edit;
  }

  std::optional<Edit> inline_constructor(const Node& initialiser) const {
    const Nodes arguments = initialiser.all(Role::argument);
    for (const Node* constructor : constructors_of(base_)) {
      const std::optional<Edit> bound = bind_arguments(*constructor, arguments);
      if (!bound) continue;
      const Nodes inner = constructor->all(Role::member_initialiser);
      return (inner.empty() ? remove_after_colon(material_, initialiser)
                            : Edit::replace(initialiser.range, copy_with(span_of(inner), changes_ + *bound))) +
             Edit::insert(initialiser.parent->child(Role::body)->range.begin + 1,
                          body_with(*constructor, changes_ + *bound));
    }
    return arguments.empty() ? std::optional(remove_after_colon(material_, initialiser)) : std::nullopt;
  }

  // A constructor is inherited only by a class that has none, and a member only by one that does not declare it again.
  Snippet inherited_members() const {
    std::set<std::string_view> declared;
    for (const Node* member : derived_.children) declared.insert(member->name);
    const Nodes constructors = constructors_of(base_);
    const bool has_constructor = !constructors_of(derived_).empty();
    Snippet text;
    for (const Node* member : base_.children) {
      if (!base_.list_range.contains(member->range) || member->name.starts_with('~')) continue;
      if (std::ranges::count(constructors, member) > 0) {
        if (!has_constructor)
          text += "\n" + copy_with(member->range, changes_ + Edit::replace(member->name_range, derived_.name));
      } else if (member->name.empty() || !declared.contains(member->name)) {
        text += "\n" + copy_with(member->range, changes_);
      }
    }
    return text;
  }

  const Material& material_;
  const Node& specifier_;
  const Node& base_;
  const Node& derived_;
  Edit changes_;  // To the base's text.
};

class CollapseBases final : public Pass {
 public:
  std::string_view name() const override { return "collapse-bases"; }
  std::string_view summary() const override {
    return "Moves or copies the members of a base class into the class derived from it";
  }
  Traits traits() const override { return {.grows = true}; }

  void propose(const Material& material, Proposals& out) const override {
    // A base that many classes share would be copied for each, and never go.
    constexpr std::size_t most_uses = 32;
    const auto specialisations = specialisations_of(*material.syntax);
    for (const Node* specifier : material.syntax->all(Kind::base)) {
      const Node* base = record_named_by(*specifier);
      if (!base || base == specifier->parent || base->list_range.empty() || base->uses.size() > most_uses ||
          specialisations.contains(base))
        continue;
      if (!is_open(material, *base) || !is_open(material, *specifier->parent) ||
          specifier->parent->list_range.empty() || defines_members_elsewhere(*base))
        continue;
      if (auto edit = Collapse(material, *specifier, *base).edit()) out.push_back(std::move(*edit));
    }
  }
};

}  // namespace

const Pass& collapse_bases() {
  static const CollapseBases pass;
  return pass;
}

}  // namespace cushrink
