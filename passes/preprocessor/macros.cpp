#include "passes/preprocessor/macros.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <unordered_map>

#include "passes/nesting.h"

namespace cushrink {
namespace {

Macro read_definition(const Directive& directive) {
  Macro macro;
  macro.lines = {directive.range};
  const TokenSpan tokens = directive.operands;
  macro.takes_arguments = directive.operand(1) == "(" && tokens[0].range.end == tokens[1].range.begin;
  std::size_t at = 1;
  if (macro.takes_arguments) {
    for (; at < tokens.size() && tokens[at].text != ")"; ++at) {
      if (tokens[at].kind == Token::Kind::identifier) macro.parameters.push_back(tokens[at].text);
      if (tokens[at].text != "...") continue;
      macro.is_variadic = true;
      if (tokens[at - 1].kind != Token::Kind::identifier) macro.parameters.emplace_back("__VA_ARGS__");
    }
    ++at;
  }
  macro.body = tokens.subspan(std::min(at, tokens.size()));
  return macro;
}

// `rest` starts with the macro's name.
std::optional<MacroUse> read_use(const Macro& macro, TokenSpan rest) {
  if (!macro.takes_arguments) return MacroUse{rest.first(1), {}};
  if (rest.size() < 2 || rest[1].text != "(") return {};
  MacroUse use;
  std::size_t begin = 2;
  int depth = 0;
  for (std::size_t at = begin; at < rest.size() && !rest[at].starts_directive(); ++at) {
    const std::string_view text = rest[at].text;
    depth += static_cast<int>(text == "(") - static_cast<int>(text == ")");
    const bool takes_the_rest = macro.is_variadic && use.arguments.size() + 1 == macro.parameters.size();
    if (depth > 0 || (depth == 0 && (text != "," || takes_the_rest))) continue;
    use.arguments.push_back(rest.subspan(begin, at - begin));
    begin = at + 1;
    if (depth == 0) continue;
    use.tokens = rest.first(begin);
    use.arguments.resize(macro.parameters.size());
    return use;
  }
  return {};
}

class MacroReader {
 public:
  explicit MacroReader(const Directives& directives) {
    for (const Directive& directive : directives.all()) {
      if (directive.word != "define" || directive.operands.empty()) continue;
      by_name_.emplace(directive.operand(0), Meaning{macros.size(), false});
      macros.push_back(read_definition(directive));
    }
    if (macros.empty()) return;
    const TokenSpan tokens = directives.tokens();
    const Token* next = tokens.data();
    for (const Directive& directive : directives.all()) {
      read_code({next, directive.operands.data()});
      read(directive);
      next = directive.operands.data() + directive.operands.size();
    }
    read_code({next, tokens.data() + tokens.size()});
  }

  std::vector<Macro> macros;

 private:
  struct Meaning {
    std::size_t macro;  // The latest definition. Before any, the first, which the bodies of other macros may name.
    bool is_defined;
  };

  Meaning* meaning_of(std::string_view name) {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : &found->second;
  }

  void add_use(Macro& macro, TokenSpan rest) {
    std::optional<MacroUse> use = read_use(macro, rest);
    if (use) macro.uses.push_back(std::move(*use));
    macro.has_other_uses |= !use;
  }

  void read_code(TokenSpan code) {
    for (std::size_t at = 0; at < code.size() && !code[at].in_directive; ++at) {
      const Meaning* meaning = meaning_of(code[at].text);
      if (meaning && meaning->is_defined) add_use(macros[meaning->macro], code.subspan(at));
    }
  }

  void read(const Directive& directive) {
    Meaning* named = meaning_of(directive.operand(0));
    if (named && directive.word == "define") {
      Macro& macro = macros[definitions_read_];
      if (named->is_defined) macro.has_other_uses = macros[named->macro].has_other_uses = true;
      *named = {definitions_read_++, true};
      read_operands(macro.body, &macro);
    } else if (named && directive.word == "undef") {
      macros[named->macro].lines.push_back(directive.range);
      named->is_defined = false;
    } else if (named && directive.word.ends_with("def")) {
      macros[named->macro].has_other_uses = true;
    } else {
      read_operands(directive.operands, nullptr);
    }
  }

  void read_operands(TokenSpan tokens, const Macro* around) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const Meaning* meaning = meaning_of(tokens[at].text);
      if (!meaning || (around && std::ranges::count(around->parameters, tokens[at].text) > 0)) continue;
      Macro& macro = macros[meaning->macro];
      const bool is_asked_for =
          (at > 0 && tokens[at - 1].text == "defined") || (at > 1 && tokens[at - 2].text == "defined");
      macro.has_other_uses |= is_asked_for || &macro == around;
      if (!is_asked_for) add_use(macro, tokens.subspan(at));
    }
  }

  std::unordered_map<std::string_view, Meaning> by_name_;
  std::size_t definitions_read_ = 0;
};

}  // namespace

std::vector<Macro> macros_of(const Directives& directives) { return MacroReader(directives).macros; }

Edit replace_macro(const Macro& macro, const std::function<Snippet(const MacroUse&, const Edit&)>& text) {
  Edit edit;
  for (const MacroUse& use : std::views::reverse(macro.uses)) {
    const Range range = range_of(use.tokens);
    const Edit inner = take_inside(edit, range);
    edit += Edit::replace(range, text(use, inner));
  }
  // Not a plain removal, which would swallow what another edit makes of a macro in the body that is copied here.
  for (const Range line : macro.lines) edit += macro.uses.empty() ? Edit::remove(line) : Edit::replace(line, "\n");
  return edit;
}

}  // namespace cushrink
