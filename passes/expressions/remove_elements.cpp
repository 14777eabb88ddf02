#include <algorithm>

#include "passes/expressions/operands.h"
#include "passes/rewrite.h"

namespace cushrink {
namespace {

// How many of the arguments must stay.
std::size_t required_arguments(const Node& list) {
  if (list.is(Kind::braces)) {
    const bool gives_extent = list.role == Role::initialiser && list.parent->type.kind == Type::Kind::array &&
                              !list.parent->child(Role::extent);
    return gives_extent ? 1 : 0;
  }
  const Nodes arguments = list.all(Role::argument);
  if (list.target) {
    const Nodes parameters = list.target->all(Role::parameter);
    return std::ranges::count_if(parameters,
                                 [](const Node* parameter) { return !parameter->child(Role::initialiser); });
  }
  return list.name == "printf" ? 1 : list.name == "fprintf" ? 2 : arguments.size();
}

class RemoveElements final : public Pass {
 public:
  std::string_view name() const override { return "remove-elements"; }
  std::string_view summary() const override {
    return "Removes elements of an initialiser list, and optional arguments";
  }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* list : material.syntax->all({Kind::braces, Kind::call})) {
      const Nodes items = list->all(Role::argument);
      const std::size_t required = required_arguments(*list);
      if (items.size() <= required) continue;
      const auto keep_first = [&](std::size_t count) {
        out.push_back(cut({count > 0 ? items[count - 1]->range.end : items[0]->range.begin,
                           count > 0 ? items.back()->range.end : list->range.end - 1}));
      };
      keep_first(required);
      if (const std::size_t half = items.size() / 2; half > required && half + 1 < items.size()) keep_first(half);
      if (items.size() == required + 1) continue;
      if (is_in_long_table(*items.back())) {
        out.push_back(Edit::remove({items[0]->range.begin, items[items.size() / 2]->range.begin}));
        continue;
      }
      for (std::size_t index = items.size(); index-- > required;) out.push_back(remove_item(items, index));
    }
  }
};

}  // namespace

const Pass& remove_elements() {
  static const RemoveElements pass;
  return pass;
}

}  // namespace cushrink
