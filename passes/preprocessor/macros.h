#pragma once

#include <functional>

#include "passes/preprocessor/directives.h"

namespace cushrink {

struct MacroUse {
  TokenSpan tokens;
  std::vector<TokenSpan> arguments;  // One for each parameter. The variadic ones count as one.
};

struct Macro {
  std::vector<Range> lines;  // Its #define and #undef.
  bool takes_arguments = false;
  std::vector<std::string_view> parameters;  // `...` is __VA_ARGS__.
  bool is_variadic = false;
  TokenSpan body;
  std::vector<MacroUse> uses;  // In the order of the text, those in other directives included.
  // It has rival definitions, is asked for by `defined`, names itself, or is written without its arguments.
  bool has_other_uses = false;
};

std::vector<Macro> macros_of(const Directives& directives);

// Removes the macro and replaces each use. `inner` holds what became of the uses inside that one's arguments.
Edit replace_macro(const Macro& macro, const std::function<Snippet(const MacroUse& use, const Edit& inner)>& text);

}  // namespace cushrink
