#include <algorithm>

#include "passes/pass.h"

namespace cushrink {
namespace {

class RemoveLines final : public Pass {
 public:
  std::string_view name() const override { return "remove-lines"; }
  std::string_view summary() const override { return "Removes a line"; }
  Traits traits() const override { return {.needs = Needs::tokens, .last_resort = true}; }
  bool reads(Language /*language*/) const override { return true; }

  void propose(const Material& material, Proposals& out) const override {
    const Source& source = material.source;
    const auto size = static_cast<std::uint32_t>(source.text().size());
    const bool is_code = material.dialect.language != Language::text;
    for (int line = source.line_at(size); line >= 1; --line) {
      const Range range = source.line_range(line);
      const std::string_view text = source.text(range);
      // In code, a line of braces, semicolons or white space alone is no opportunity.
      if (range.begin == size || (is_code && text.find_first_not_of(" \t{};") == std::string_view::npos)) continue;
      out.push_back(Edit::remove({range.begin, std::min(range.end + 1, size)}));
    }
  }
};

}  // namespace

const Pass& remove_lines() {
  static const RemoveLines pass;
  return pass;
}

}  // namespace cushrink
