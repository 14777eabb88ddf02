#include "oracle/launch/isolate/slice_edit.h"

#include <algorithm>

#include "source/kept_regions.h"
#include "source/splice.h"

namespace cushrink::launch {

Slice edited(Slice slice, Edit edit) {
  for (const Range kept : kept_regions(slice.source.text())) {
    std::erase_if(edit.replacements, [&](const Replacement& one) { return kept.overlaps(one.range); });
  }
  Source result = slice.source.apply(edit);
  return edited(std::move(slice), edit, std::move(result));
}

Slice edited(Slice slice, const Edit& edit, Source result) {
  const Splice spliced = splice(slice.source.text(), {&edit, 1});
  const auto moved = [&](std::uint32_t offset) {
    const auto part = std::ranges::find_if(
        spliced.parts, [&](const Splice::Part& one) { return one.copied && one.from.contains({offset, offset}); });
    return part == spliced.parts.end() ? offset : part->to.begin + (offset - part->from.begin);
  };
  for (DeviceVariable& variable : slice.variables) {
    variable.initialiser = {moved(variable.initialiser.begin), moved(variable.initialiser.end)};
  }
  slice.source = std::move(result);
  return slice;
}

}  // namespace cushrink::launch
