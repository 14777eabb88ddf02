#include "source/slice.h"

#include "source/ask_clang.h"
#include "source/slice_plan.h"
#include "source/splice.h"
#include "support/wire.h"

namespace cushrink {
namespace {

// Where a byte that the splice keeps now lies.
std::uint32_t moved(const Splice& cut, std::uint32_t offset) {
  for (const Splice::Part& part : cut.parts) {
    if (part.copied && part.from.contains({offset, offset + 1})) return part.to.begin + offset - part.from.begin;
  }
  return 0;
}

Slice carry_out(SlicePlan plan, const Source& source) {
  Edit edit;
  for (SlicePlan::Cut& cut : plan.cuts) {
    edit += Edit::remove(cut.range);
    edit.replacements.back().text.pieces = std::move(cut.text);
  }
  const Splice cut = splice(source.text(), {&edit, 1});
  for (DeviceVariable& variable : plan.variables) {
    variable.initialiser = {moved(cut, variable.initialiser.begin), moved(cut, variable.initialiser.end)};
  }
  return {source.apply(cut), plan.name, plan.parameters, plan.variables, plan.types, plan.result, plan.self};
}

std::vector<Slice> ask_for_slices(const Source& source, const ClangRequest& request) {
  const std::optional<std::string> answer = ask_clang(request);
  if (!answer) return {};
  std::vector<Slice> slices;
  for (SlicePlan& plan : wire::decode<std::vector<SlicePlan>>(*answer)) {
    slices.push_back(carry_out(std::move(plan), source));
  }
  return slices;
}

}  // namespace

std::optional<Slice> slice_kernel(const Source& source, const Dialect& dialect, const std::string& mangled_name) {
  std::vector<Slice> slices = ask_for_slices(source, {"slice-kernel", source.text(), dialect, mangled_name});
  if (slices.empty()) return {};
  return std::move(slices.front());
}

std::vector<Slice> slice_functors(const Source& source, const Dialect& dialect) {
  return ask_for_slices(source, {"slice-functors", source.text(), dialect});
}

}  // namespace cushrink
