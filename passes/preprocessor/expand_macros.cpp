#include <algorithm>

#include "passes/preprocessor/macros.h"
#include "passes/rewrite.h"

namespace cushrink {
namespace {

std::string joined(TokenSpan tokens) {
  std::string text;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (at > 0 && tokens[at - 1].range.end != tokens[at].range.begin) text += ' ';
    text += tokens[at].text;
  }
  return text;
}

std::string stringised(TokenSpan tokens) {
  std::string text = "\"";
  for (const char letter : joined(tokens)) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter;
  }
  return text + '"';
}

// The body is written as new text, so that it belongs to the line of the use, as it does for the compiler.
Snippet expansion(const Macro& macro, const MacroUse& use, const Edit& inner) {
  const TokenSpan body = macro.body;
  const auto word = [&](std::size_t at) { return at < body.size() ? body[at].text : ""; };
  const auto argument = [&](std::size_t at) {
    const auto parameter = std::ranges::find(macro.parameters, word(at));
    return parameter == macro.parameters.end() ? nullptr : &use.arguments[parameter - macro.parameters.begin()];
  };
  Snippet text;
  for (std::size_t at = 0; at < body.size(); ++at) {
    const bool drops_comma = word(at) == "," && word(at + 1) == "##" && argument(at + 2) && argument(at + 2)->empty();
    if (word(at) == "##" || drops_comma) continue;
    const bool is_pasted = at > 0 && word(at - 1) == "##";
    if (at > 0 && !is_pasted && body[at - 1].range.end != body[at].range.begin) text += " ";
    if (word(at) == "#" && argument(at + 1)) {
      text += stringised(*argument(++at));
    } else if (!argument(at)) {
      text += word(at);
    } else if (is_pasted || word(at + 1) == "##") {
      text += joined(*argument(at));
    } else {
      text += copy_with(range_of(*argument(at)), inner);
    }
  }
  return text;
}

class ExpandMacros final : public Pass {
 public:
  std::string_view name() const override { return "expand-macros"; }
  std::string_view summary() const override { return "Writes out each use of a macro, and removes it"; }
  Traits traits() const override { return {.needs = Needs::tokens, .grows = true}; }

  void propose(const Material& material, Proposals& out) const override {
    const Directives directives(material);
    for (const Macro& macro : macros_of(directives)) {
      if (macro.uses.empty() || macro.has_other_uses) continue;
      out.push_back(
          replace_macro(macro, [&](const MacroUse& use, const Edit& inner) { return expansion(macro, use, inner); }));
    }
  }
};

}  // namespace

const Pass& expand_macros() {
  static const ExpandMacros pass;
  return pass;
}

}  // namespace cushrink
