#include "oracle/project/definitions.h"

#include <algorithm>
#include <optional>

#include "source/tokens.h"

namespace cushrink {
namespace {

using Tokens = std::vector<Token>;
using Kind = Definition::Kind;

bool is_any(const Token& token, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, token.text) != words.end();
}

bool has_any(const Tokens& tokens, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return is_any(token, words); });
}

// The index of the bracket that closes the one at `open`.
std::size_t closing(const Tokens& tokens, std::size_t open) {
  const bool angle = tokens[open].text == "<";
  int depth = 0;
  for (std::size_t at = open; at < tokens.size(); ++at) {
    const std::string_view text = tokens[at].text;
    if (angle) depth += (text == "<") - static_cast<int>(text.find_first_not_of('>') == text.npos ? text.size() : 0);
    if (!angle) depth += is_any(tokens[at], {"(", "[", "{"}) - is_any(tokens[at], {")", "]", "}"});
    if (depth <= 0) return at;
  }
  return tokens.size() - 1;
}

// A declaration's outermost tokens: of brackets only the opening one, and no attributes or template arguments.
// Moves `at` to its last token.
Tokens outline(const Tokens& tokens, std::size_t& at) {
  Tokens outer;
  for (; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    const bool initialising = has_any(outer, {"=", "operator"});
    if (is_any(token, {"__launch_bounds__", "__attribute__", "__align__", "alignas", "decltype"}) &&
        at + 1 < tokens.size()) {
      at = closing(tokens, at + 1);
    } else if (token.text == "<" && !initialising) {
      at = closing(tokens, at);
    } else {
      outer.push_back(token);
      if (is_any(token, {"(", "[", "{"})) at = closing(tokens, at);
      const bool is_body =
          token.text == "{" && has_any(outer, {"("}) && (!initialising || has_any(outer, {"operator"}));
      if (token.text == ";" || is_body) return outer;
    }
  }
  at = tokens.size() - 1;
  return outer;
}

// The unqualified names that a declaration defines.
std::vector<std::pair<Kind, std::string_view>> names_in(const Tokens& outer) {
  std::vector<std::pair<Kind, std::string_view>> names;
  if (has_any(outer, {"operator", "static_assert", "namespace"})) return names;
  const bool is_alias = has_any(outer, {"typedef", "using"});
  bool in_initialiser = false;
  for (std::size_t i = 1; i + 1 < outer.size(); ++i) {
    if (is_any(outer[i], {"=", ","})) in_initialiser = outer[i].text == "=";
    if (outer[i].kind != Token::Kind::identifier || in_initialiser ||
        is_any(outer[i - 1], {"::", ":", "public", "private"}))
      continue;
    if (is_any(outer[i - 1], {"struct", "class", "union", "enum"})) {
      if (is_any(outer[i + 1], {"{", ":", "final"}) && !is_any(outer[i], {"class", "struct"}))
        names.emplace_back(Kind::type, outer[i].text);
    } else if (outer[i + 1].text == "(") {
      if (outer.back().text == "{") names.emplace_back(Kind::function, outer[i].text);
      break;
    } else if (is_any(outer[i + 1], {"=", "[", ",", ";", "{"}) &&
               !is_any(outer[i], {"struct", "class", "union", "enum"}) &&
               (!has_any(outer, {"extern"}) || has_any(outer, {"="}))) {
      names.emplace_back(is_alias ? Kind::type : Kind::variable, outer[i].text);
    }
  }
  return names;
}

struct Scope {
  std::string name;
  bool unnamed = false;
};

// Moves `at` to the brace if a namespace or an `extern "C"` block begins there.
std::optional<Scope> opened_scope(const Tokens& tokens, std::size_t& at, Scope scope) {
  const bool linkage =
      tokens[at].text == "extern" && at + 1 < tokens.size() && tokens[at + 1].kind == Token::Kind::string;
  if (!linkage && tokens[at].text != "namespace") return {};
  std::size_t brace = at + 1 + linkage;
  for (; !linkage && brace < tokens.size() && !is_any(tokens[brace], {"{", "=", ";"}); ++brace)
    scope.name += tokens[brace].text;
  if (brace >= tokens.size() || tokens[brace].text != "{") return {};
  if (!linkage && brace == at + 1) scope.unnamed = true;
  if (!linkage && brace > at + 1) scope.name += "::";
  at = brace;
  return scope;
}

}  // namespace

std::vector<Definition> find_definitions(std::string_view text) {
  Tokens tokens = tokenize(text);
  std::erase_if(tokens, [](const Token& token) { return token.in_directive || token.kind == Token::Kind::comment; });
  std::vector<Definition> definitions;
  std::vector<Scope> scopes(1);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].text == "}") {
      if (scopes.size() > 1) scopes.pop_back();
    } else if (std::optional<Scope> scope = opened_scope(tokens, at, scopes.back())) {
      scopes.push_back(std::move(*scope));
    } else {
      const std::uint32_t begin = tokens[at].range.begin;
      const Tokens outer = outline(tokens, at);
      const bool marked = scopes.back().unnamed || has_any(outer, {"static", "inline", "__forceinline__", "constexpr",
                                                                   "__device__", "__constant__"});
      for (const auto& [kind, name] : names_in(outer)) {
        const bool local = marked || kind == Kind::type ||
                           (kind == Kind::variable ? has_any(outer, {"const"}) : has_any(outer, {"template"}));
        definitions.push_back({kind, scopes.back().name, std::string(name), {begin, tokens[at].range.end}, local});
      }
    }
  }
  return definitions;
}

bool defines_main(std::string_view text) {
  return std::ranges::any_of(find_definitions(text), [](const Definition& found) {
    return found.name == "main" && found.kind == Kind::function;
  });
}

}  // namespace cushrink
