#include <set>

#include "passes/phrase.h"
#include "passes/rewrite.h"
#include "source/literal.h"

namespace cushrink {
namespace {

// The `7` of `a[i & 7]` and the `8` of `a[i % 8]` follow the extent, and so does a constant index past it.
Edit fit_index(const Node& index, std::int64_t from, std::int64_t to) {
  if (integer_value(index) >= to) return replace_expression(index, Phrase::word(std::to_string(to - 1)));
  const Node& bare = index.without_parentheses();
  if (!bare.is(Kind::binary) || (bare.name != "&" && bare.name != "%")) return {};
  const int less = bare.name == "&";
  const Node& limit = *bare.children.back();
  return integer_value(limit) == from - less ? replace_expression(limit, Phrase::word(std::to_string(to - less)))
                                             : Edit{};
}

Edit resize(const Node& array, const Node& extent, std::int64_t from, std::int64_t to) {
  Edit edit = replace_expression(extent, Phrase::word(std::to_string(to)));
  const Node* initialiser = array.child(Role::initialiser);
  if (initialiser && initialiser->is(Kind::braces) && std::ssize(initialiser->children) > to) {
    edit += Edit::remove({initialiser->children[to - 1]->range.end, initialiser->children.back()->range.end});
  }
  for (const Node* use : array.uses) {
    const Node* index =
        use->parent->is(Kind::subscript) && use->role == Role::left ? use->parent->child(Role::right) : nullptr;
    if (index) edit += fit_index(*index, from, to);
  }
  return edit;
}

class ShrinkArrays final : public Pass {
 public:
  std::string_view name() const override { return "shrink-arrays"; }
  std::string_view summary() const override {
    return "Makes an array shorter, with its initialiser and the masks of its indices";
  }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* array : material.syntax->all({Kind::variable, Kind::field})) {
      const Node* extent = array->type.kind == Type::Kind::array ? array->child(Role::extent) : nullptr;
      const std::int64_t size = extent ? integer_value(*extent).value_or(0) : 0;
      for (const std::int64_t smaller : std::set<std::int64_t>{2, size / 2}) {
        if (smaller > 1 && smaller < size) out.push_back(resize(*array, *extent, size, smaller));
      }
    }
  }
};

}  // namespace

const Pass& shrink_arrays() {
  static const ShrinkArrays pass;
  return pass;
}

}  // namespace cushrink
