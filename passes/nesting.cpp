#include "passes/nesting.h"

#include <algorithm>
#include <tuple>

namespace cushrink {

Edit outermost(Edit edit) {
  std::vector<Replacement*> in_order;
  in_order.reserve(edit.replacements.size());
  for (Replacement& one : edit.replacements) in_order.push_back(&one);
  std::ranges::sort(in_order, {}, [](const Replacement* one) {
    return std::tuple(one->range.begin, !one->range.empty(), ~one->range.end, one);
  });
  Edit kept;
  std::uint32_t offset = 0;
  for (Replacement* one : in_order) {
    if (one->range.begin < offset) continue;
    offset = one->range.end;
    kept.replacements.push_back(std::move(*one));
  }
  return kept;
}

Edit take_inside(Edit& made, Range range) {
  Edit inside;
  while (!made.replacements.empty() && range.contains(made.replacements.back().range)) {
    inside.replacements.push_back(std::move(made.replacements.back()));
    made.replacements.pop_back();
  }
  return inside;
}

}  // namespace cushrink
