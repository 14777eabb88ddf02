#include "passes/expressions/operands.h"
#include "passes/pass.h"
#include "source/literal.h"

namespace cushrink {
namespace {

// Where a fault needs a certain amount of work, more runs of a loop can stand in for statements in it.
class RaiseLiterals final : public Pass {
 public:
  std::string_view name() const override { return "raise-literals"; }
  std::string_view summary() const override { return "Makes a bound or a size larger, so that other code may go"; }
  Traits traits() const override { return {.grows = true}; }

  void propose(const Material& material, Proposals& out) const override {
    constexpr std::int64_t largest = 256;
    for (const Node* literal : material.syntax->all(Kind::literal)) {
      const std::int64_t value = integer_value(*literal).value_or(0);
      if (value < 2 || value > largest || !is_bound_or_size(*literal)) continue;
      for (const std::int64_t larger : {value + 1, value * 2})
        out.push_back(Edit::replace(literal->range, std::to_string(larger)));
    }
  }
};

}  // namespace

const Pass& raise_literals() {
  static const RaiseLiterals pass;
  return pass;
}

}  // namespace cushrink
