#include "passes/nesting.h"

#include <algorithm>
#include <tuple>

namespace cushrink {

Edit outermost(Edit edit) {
  std::ranges::stable_sort(edit.replacements, {}, [](const Replacement& one) {
    return std::tuple(one.range.begin, !one.range.empty(), ~one.range.end);
  });
  Edit kept;
  std::uint32_t offset = 0;
  for (Replacement& one : edit.replacements) {
    if (one.range.begin < offset) continue;
    offset = one.range.end;
    kept.replacements.push_back(std::move(one));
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
