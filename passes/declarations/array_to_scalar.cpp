#include <algorithm>
#include <map>

#include "passes/phrase.h"
#include "passes/rewrite.h"
#include "passes/scopes.h"
#include "passes/variables.h"
#include "source/literal.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

// The `a[i]` around each use, if all are such.
std::optional<Nodes> subscripts_of(const Node& array) {
  Nodes found;
  for (const Node* use : array.uses) {
    if (!use->parent->is(Kind::subscript) || use->role != Role::left || !use->parent->child(Role::right)) return {};
    found.push_back(use->parent);
  }
  return found;
}

// ` = ` and the initial value of the element, if the array has one.
Snippet initial_value(const Node& array, std::int64_t index) {
  const Node* initialiser = array.child(Role::initialiser);
  if (!initialiser) return {};
  if (index >= 0 && index < std::ssize(initialiser->children))
    return " = " + Snippet(initialiser->children[index]->range);
  return array.all(Role::extent).size() > 1 || array.type_target ? " = {}" : " = 0";
}

// What follows the first extent and precedes the initialiser.
Range other_extents(const Material& material, const Node& array) {
  const Node* extent = array.child(Role::extent);
  const Token& opening = token_after(material.tokens, array.name_range.end);
  const std::uint32_t begin = token_after(material.tokens, extent ? extent->range.end : opening.range.end).range.end;
  return {begin, std::max(begin, token_before(material.tokens, initialiser_range(material, array).begin).range.end)};
}

Edit collapse(const Material& material, const Node& array, const Nodes& subscripts) {
  const std::int64_t first = integer_value(*subscripts.front()->child(Role::right)).value_or(0);
  Edit edit = Edit::replace({array.name_range.end, array.range.end},
                            other_extents(material, array) + initial_value(array, first));
  for (const Node* subscript : subscripts)
    edit += Edit::remove({subscript->children.front()->range.end, subscript->range.end});
  return edit;
}

std::optional<Edit> split(const Material& material, const Node& array, const Nodes& subscripts, Scopes& scopes) {
  constexpr std::size_t most_elements = 8;
  std::map<std::int64_t, Nodes> by_index;
  for (const Node* subscript : subscripts) {
    const auto index = integer_value(*subscript->child(Role::right));
    if (!index || *index < 0) return {};
    by_index[*index].push_back(subscript);
  }
  if (by_index.size() < 2 || by_index.size() > most_elements || !array.is(Kind::variable)) return {};
  Edit edit;
  Snippet declarators;
  for (const auto& [index, uses] : by_index) {
    const std::string name = scopes.claim(array.name + std::to_string(index), scope_of(array));
    if (!declarators.pieces.empty()) declarators += ", ";
    declarators += Snippet(Range{array.range.begin, array.name_range.begin}) + name + other_extents(material, array) +
                   initial_value(array, index);
    for (const Node* use : uses) edit += Edit::replace(use->range, name);
  }
  return edit + Edit::replace(array.range, declarators);
}

class ArrayToScalar final : public Pass {
 public:
  std::string_view name() const override { return "array-to-scalar"; }
  std::string_view summary() const override {
    return "Replaces an array by one element, or by a variable for each element that is used";
  }

  void propose(const Material& material, Proposals& out) const override {
    Scopes scopes(*material.syntax);
    for (const Node* array : material.syntax->all({Kind::variable, Kind::field})) {
      const Node* initialiser = array->child(Role::initialiser);
      if (array->type.kind != Type::Kind::array || array->uses.empty() || array->flags.has_hidden_uses) continue;
      if (token_after(material.tokens, array->name_range.end).text != "[" ||
          (initialiser && !initialiser->is(Kind::braces)))
        continue;
      const auto subscripts = subscripts_of(*array);
      if (!subscripts || (!initialiser && !array->child(Role::extent))) continue;
      out.push_back(collapse(material, *array, *subscripts));
      if (const auto edit = split(material, *array, *subscripts, scopes)) out.push_back(*edit);
    }
  }
};

}  // namespace

const Pass& array_to_scalar() {
  static const ArrayToScalar pass;
  return pass;
}

}  // namespace cushrink
