#include "source/declared_names.h"

#include <set>

namespace cushrink {
namespace {

using Span = Outline::Span;

// Words that take parentheses and declare nothing.
bool is_annotation(std::string_view word) {
  static const std::set<std::string_view> words{
      "__attribute__", "__attribute", "__declspec", "alignas",    "__align__",    "__launch_bounds__",
      "decltype",      "__decltype",  "typeof",     "__typeof__", "__typeof",     "noexcept",
      "explicit",      "requires",    "__asm__",    "asm",        "static_assert"};
  return words.contains(word);
}

bool is_class_key(std::string_view word) { return word == "struct" || word == "class" || word == "union"; }

// The outermost tokens of an item, without annotations, template parameters and template arguments.
std::vector<std::size_t> skeleton(const Outline& outline, Span item) {
  std::vector<std::size_t> kept;
  for (std::size_t at = item.begin; at < item.end; at = outline.after_requirements(at)) {
    if (outline.after_requirements(at) != outline.after(at)) continue;
    if (outline[at].in_directive || outline.text(at) == "<" || outline.text(at) == "final") continue;
    if (is_annotation(outline.text(at)) && outline.text(at + 1) == "(") {
      ++at;
    } else {
      kept.push_back(at);
    }
  }
  return kept;
}

}  // namespace

bool is_namespace(const Outline& outline, Span item) {
  const std::size_t braces = outline.find(item, "{");
  if (braces == item.end) return false;
  return outline.find({item.begin, braces}, "namespace") != braces ||
         outline[braces - (braces > 0)].kind == Token::Kind::string;
}

bool is_class(const Outline& outline, Span item) {
  bool has_key = false;
  for (const std::size_t at : skeleton(outline, item)) {
    const std::string_view word = outline.text(at);
    if (word == "{") return has_key;
    if (word == "(" || word == "=" || word == "enum") return false;
    has_key = has_key || is_class_key(word);
  }
  return false;
}

std::optional<Definition> function_definition(const Outline& outline, Span item) {
  if (item.end - item.begin > 1 && outline.text(item.end - 1) == ";") --item.end;
  if (outline.text(item.end - 1) != "}" || outline.body(item).end + 1 != item.end) return {};
  std::vector<std::string_view> before;
  for (const std::size_t at : skeleton(outline, item)) {
    const std::string_view word = outline.text(at);
    if (word == "{" || (word == "=" && (before.empty() || before.back() != "operator"))) break;
    if (word == "(") {
      return Definition{outline.find({at, outline.body(item).begin - 1}, ":"),
                        before.size() > 1 && before[before.size() - 2] == "::"};
    }
    if (word != "~" && (before.empty() || before.back() != "operator")) before.push_back(word);
  }
  return {};
}

// A declared name stands before one of a few marks.
std::vector<std::string_view> declared_names(const Outline& outline, Span item) {
  static const std::set<std::string_view> marks{"(", "{", "=", "[", ";", ",", ":"};
  std::vector<std::string_view> names;
  const auto add_all = [&](Span span) {
    for (std::size_t at = span.begin; at < span.end; at = outline.after(at)) {
      if (outline[at].kind == Token::Kind::identifier) names.push_back(outline.text(at));
    }
  };
  const bool is_enumeration = outline.find(item, "enum") != item.end;
  const Token* previous = nullptr;
  bool skipping = false;  // Bases, or an initialiser.
  for (const std::size_t at : skeleton(outline, item)) {
    const std::string_view word = outline.text(at);
    if (word == "operator") return {};
    if (word == "(" && outline.text(at + 1) == "*" && outline.opens(at)) {
      add_all(outline.inside(at));
      break;
    }
    const bool follows_name = previous != nullptr && previous->kind == Token::Kind::identifier &&
                              !is_class_key(previous->text) && previous->text != "enum";
    if (follows_name && !skipping && marks.contains(word)) {
      names.push_back(previous->text);
      if (word == "(") break;
    }
    if (word == "{" && is_enumeration && outline.opens(at)) add_all(outline.inside(at));
    skipping = word == "=" || word == ":" || (skipping && word != "{" && word != ",");
    previous = &outline[at];
  }
  if (!names.empty() || !is_class(outline, item)) return names;
  // An anonymous union declares its members.
  for (const Span member : outline.items(outline.body(item)))
    std::ranges::copy(declared_names(outline, member), std::back_inserter(names));
  return names;
}

}  // namespace cushrink
