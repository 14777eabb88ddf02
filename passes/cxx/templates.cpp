#include "passes/cxx/templates.h"

#include <algorithm>
#include <set>

#include "passes/cxx/types.h"
#include "passes/phrase.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

Precedence precedence_of_value(const std::string& value) {
  const std::vector<Token> tokens = tokenize(value);
  const bool is_name = std::ranges::all_of(
      tokens, [](const Token& token) { return token.kind != Token::Kind::punctuation || token.text == "::"; });
  if (is_name) return Precedence::postfix;
  return tokens.size() == 2 ? Precedence::unary : Precedence::assignment;
}

// Where the parameter's name is written but the tree has no node, as in `__is_enum(T)` or `noexcept(f(T()))`.
std::vector<Range> unlisted_uses(const Material& material, const Node& parameter) {
  std::set<Range> listed = {parameter.name_range};
  for (const Node* use : parameter.uses) listed.insert(use->name_range);
  std::vector<Range> found;
  std::string_view before;
  for (const Token& token : tokens_in(material.tokens, parameter.parent->range)) {
    const bool is_member = before == "." || before == "->" || before == "::";
    if (token.text == parameter.name && !is_member && !listed.contains(token.range)) found.push_back(token.range);
    before = token.text;
  }
  return found;
}

}  // namespace

std::optional<std::string> only_argument(const Node& parameter) {
  const std::vector<std::string>& arguments = parameter.arguments;
  if (arguments.empty() || std::ranges::count(arguments, arguments.front()) != std::ssize(arguments)) return {};
  return arguments.front();
}

bool is_mentioned(const Material& material, const Node& parameter) {
  return !parameter.uses.empty() || !unlisted_uses(material, parameter).empty();
}

std::optional<Edit> substitute(const Material& material, const Node& parameter, const std::string& argument) {
  const bool has_no_name =
      argument.find("(lambda") != std::string::npos || argument.find("(unnamed") != std::string::npos;
  if ((parameter.flags.is_variadic || has_no_name) && is_mentioned(material, parameter)) return {};
  Edit edit;
  for (const Range name : unlisted_uses(material, parameter)) edit += Edit::replace(name, argument);
  for (const Node* use : parameter.uses) {
    if (use->is_expression()) {
      edit += replace_expression(*use, {argument, precedence_of_value(argument)});
    } else if (!use->template_range.empty()) {
      edit += Edit::replace(use->name_range, argument);
    } else if (const std::optional<Edit> one = replace_type(material, *use, argument)) {
      edit += *one;
    } else {
      return {};
    }
  }
  return edit;
}

std::optional<Edit> substitute_written(const Material& material, const Node& declaration, const Node& use) {
  const Nodes parameters = declaration.all(Role::template_parameter);
  const Nodes arguments = use.all(Role::template_argument);
  Edit edit;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const Node* argument = index < arguments.size() ? arguments[index] : parameters[index]->child(Role::initialiser);
    if (!argument) return {};
    const std::optional<Edit> one =
        substitute(material, *parameters[index], std::string(material.source.text(argument->range)));
    if (!one) return {};
    edit += *one;
  }
  return edit;
}

Edit remove_arguments(const Material& material, const Node& use) {
  if (use.template_range.empty()) return {};
  const Token& before = token_before(material.tokens, use.name_range.begin);
  return Edit::remove(use.template_range) + (before.text == "template" ? Edit::remove(before.range) : Edit{});
}

std::unordered_map<const Node*, Nodes> specialisations_of(const Syntax& syntax) {
  std::unordered_map<const Node*, Nodes> found;
  for (const Node& node : syntax.nodes()) {
    if (node.flags.is_specialisation && node.target && !node.target->flags.is_specialisation)
      found[node.target].push_back(&node);
  }
  return found;
}

}  // namespace cushrink
