#include "passes/phrase.h"
#include "passes/rewrite.h"
#include "passes/variables.h"

namespace cushrink {
namespace {

// Each call goes, or becomes 0.
std::optional<Edit> without_calls(const Node& function) {
  const std::optional<Nodes> calls = calls_of(function);
  if (!calls || calls->empty() || function.flags.is_special) return {};
  Edit edit = Edit::remove(function.range);
  for (const Node* other : function.redeclarations) edit += Edit::remove(other->range);
  Range done;
  for (const Node* call : *calls) {
    const Node& whole = with_parentheses(*call);
    if (done.contains(whole.range) || function.contains(whole)) continue;
    if (whole.parent->is(Kind::expression_statement)) {
      edit += remove_statement(*whole.parent);
    } else if (whole.usage == Usage::read && whole.type.is_arithmetic()) {
      edit += replace_expression(whole, Phrase::word(is_divisor(whole) ? "1" : "0"));
    } else {
      return {};
    }
    done = whole.range;
  }
  return edit;
}

std::string_view least_body(const Node& function, Language language) {
  const Type& type = function.type;
  if (type.kind == Type::Kind::none || function.name == "main") return "{}";
  if (type.is_reference) return {};
  if (type.is_arithmetic() || type.kind == Type::Kind::pointer) return "{ return 0; }";
  return language == Language::c ? "" : "{ return {}; }";
}

class RemoveFunctions final : public Pass {
 public:
  std::string_view name() const override { return "remove-functions"; }
  std::string_view summary() const override { return "Removes a function with its calls, or empties its body"; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* function : material.syntax->all(Kind::function)) {
      if (const auto edit = without_calls(*function)) out.push_back(*edit);
      const Node* body = function->child(Role::body);
      const bool is_used = !function->uses.empty() || function->flags.has_hidden_uses;
      if (!body || !is_used || body->children.empty()) continue;
      const std::string_view least = least_body(*function, material.dialect.language);
      if (!least.empty() && count_tokens(material, body->range) > tokenize(least).size())
        out.push_back(Edit::replace(body->range, least));
    }
  }
};

}  // namespace

const Pass& remove_functions() {
  static const RemoveFunctions pass;
  return pass;
}

}  // namespace cushrink
