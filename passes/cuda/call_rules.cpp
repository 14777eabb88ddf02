#include "passes/cuda/call_rules.h"

#include <optional>
#include <sstream>

#include "passes/phrase.h"

namespace cushrink {
namespace {

Phrase pointee(const Node& pointer) {
  const Node* place = pointer.is(Kind::unary) && pointer.name == "&" ? pointer.child(Role::operand) : nullptr;
  return place ? Phrase::of(*place) : Phrase{"*" + Phrase::of(pointer).within(Precedence::cast), Precedence::unary};
}

std::optional<Phrase> expand_word(const std::string& word, const Nodes& arguments) {
  if (word[0] != '$' && word[0] != '@') return Phrase::word(word);
  const std::size_t index = word[1] - '0';
  if (index >= arguments.size()) return {};
  return word[0] == '$' ? Phrase::of(*arguments[index]) : pointee(*arguments[index]);
}

std::optional<Phrase> expand(std::string_view text, const Nodes& arguments) {
  std::istringstream words{std::string(text)};
  std::string word;
  words >> word;
  std::optional<Phrase> result = expand_word(word, arguments);
  for (std::string operation; result && words >> operation >> word;) {
    const std::optional<Phrase> right = expand_word(word, arguments);
    result = right ? std::optional(Phrase::binary(*result, operation, *right)) : std::nullopt;
  }
  return result;
}

}  // namespace

void apply_call_rules(const Material& material, std::span<const CallRule> rules, Proposals& out) {
  for (const Node* call : material.syntax->all(Kind::call)) {
    if (call->target) continue;
    const bool is_statement = call->usage == Usage::discarded;
    for (const CallRule& rule : rules) {
      const bool assigns = rule.text.find('=') != std::string_view::npos;
      if (!call->name.starts_with(rule.prefix) || (assigns && !is_statement)) continue;
      if (const auto phrase = expand(rule.text, call->all(Role::argument)))
        out.push_back(replace_expression(*call, *phrase));
    }
  }
}

}  // namespace cushrink
