#include <algorithm>

#include "passes/preprocessor/macros.h"
#include "passes/rewrite.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

bool is_statement(const Material& material, const MacroUse& use) {
  const Range range = range_of(use.tokens);
  const Token& before = token_before(material.tokens, range.begin);
  const bool is_first = before.text == ";" || before.text == "{" || before.text == "}" || before.text == ")" ||
                        before.text == "else" || before.in_directive != use.tokens.front().in_directive;
  return is_first && token_after(material.tokens, range.end).text == ";";
}

class RemoveMacros final : public Pass {
 public:
  std::string_view name() const override { return "remove-macros"; }
  std::string_view summary() const override {
    return "Removes a macro, and leaves nothing or one argument of each use";
  }
  Traits traits() const override { return {.needs = Needs::tokens}; }

  void propose(const Material& material, Proposals& out) const override {
    const Directives directives(material);
    for (const Macro& macro : macros_of(directives)) {
      if (macro.has_other_uses && !macro.uses.empty()) continue;
      if (std::ranges::all_of(macro.uses, [&](const MacroUse& use) { return is_statement(material, use); })) {
        out.push_back(replace_macro(macro, [](const MacroUse&, const Edit&) { return Snippet(); }));
      }
      for (std::size_t index = 0; index < macro.parameters.size() && !macro.uses.empty(); ++index) {
        out.push_back(replace_macro(macro, [&](const MacroUse& use, const Edit& inner) {
          return copy_with(range_of(use.arguments[index]), inner);
        }));
      }
    }
  }
};

}  // namespace

const Pass& remove_macros() {
  static const RemoveMacros pass;
  return pass;
}

}  // namespace cushrink
