#include "passes/expressions/operands.h"
#include "passes/pass.h"
#include "passes/phrase.h"
#include "source/literal.h"

namespace cushrink {
namespace {

// A loop that never ends costs a worker and its time limit.
bool steers_loop(const Node& place) {
  const Node& whole = with_parentheses(place);
  return whole.parent->is_loop() && whole.role == Role::condition;
}

bool takes_null(const Node& place) {
  const Node& whole = with_parentheses(place);
  const bool is_passed = whole.role == Role::argument && !whole.parent->is(Kind::launch);
  return !place.flags.on_device &&
         (is_passed || whole.role == Role::initialiser || whole.parent->is(Kind::return_statement));
}

class ReplaceByConstant final : public Pass {
 public:
  std::string_view name() const override { return "replace-by-constant"; }
  std::string_view summary() const override { return "Replaces an expression by 0 or 1"; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node& place : material.syntax->nodes()) {
      if (!is_replaceable_value(place) || !place.value.empty() || place.is(Kind::literal) || steers_loop(place))
        continue;
      if (place.type.kind == Type::Kind::pointer && takes_null(place))
        out.push_back(replace_expression(place, Phrase::word("0")));
      if (!place.type.is_arithmetic()) continue;
      const bool is_truth = place.type.kind == Type::Kind::boolean;
      for (const int value : {0, 1}) {
        if (value == 0 && (is_divisor(place) || place.flags.needs_constant)) continue;
        out.push_back(replace_expression(
            place, Phrase::word(is_truth ? std::to_string(value) : integer_literal(place.type, value))));
      }
    }
  }
};

}  // namespace

const Pass& replace_by_constant() {
  static const ReplaceByConstant pass;
  return pass;
}

}  // namespace cushrink
