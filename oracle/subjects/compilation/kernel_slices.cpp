#include "oracle/subjects/compilation/kernel_slices.h"

#include "emulator/ptx/listing.h"
#include "oracle/launch/workers.h"
#include "source/slice.h"
#include "source/tokens.h"

namespace cushrink::compilation {
namespace {

// With more, the search finds the kernel sooner than trying each would.
constexpr std::size_t most_kernels = 8;

std::vector<std::string> kernels_in(std::string_view ptx) {
  std::vector<std::string> names;
  for (const emulator::ListedFunction& function : emulator::list_ptx(ptx).functions) {
    if (function.is_kernel && !function.body.empty()) names.emplace_back(function.name);
  }
  return names;
}

Source without_includes(const Source& source) {
  std::vector<Edit> edits;
  for (const Token& token : tokenize(source.text())) {
    if (token.in_directive && token.text == "include")
      edits.push_back(Edit::remove(source.line_range(source.line_at(token.range.begin))));
  }
  return source.apply(edits);
}

}  // namespace

void offer_kernel_slices(const Examination& examination, const std::function<bool(const Source&)>& take) {
  const std::vector<std::string> kernels =
      kernels_in(examination.release.ptx.empty() ? examination.debug.ptx : examination.release.ptx);
  if (kernels.size() > most_kernels) return;
  std::vector<Source> with_includes;
  for (const std::string& kernel : kernels) {
    const std::optional<Slice> slice = slice_kernel(examination.source, dialect_of(examination.settings), kernel);
    if (!slice) continue;
    const bool is_template = slice->name.ends_with('>');
    const Source parts[] = {slice->source, Source(is_template ? launch::with_use_of(slice->name, "") : "")};
    with_includes.push_back(Source::join(parts));
    if (take(without_includes(with_includes.back()))) return;
  }
  for (const Source& source : with_includes) {
    if (take(source)) return;
  }
}

}  // namespace cushrink::compilation
