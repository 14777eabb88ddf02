#include "passes/expressions/operands.h"
#include "passes/pass.h"
#include "passes/phrase.h"
#include "source/literal.h"

namespace cushrink {
namespace {

// A fault can need a loop of 40 or 50 runs and vanish at 48, so halving and stepping down by one both get stuck.
class SweepLiterals final : public Pass {
 public:
  std::string_view name() const override { return "sweep-literals"; }
  std::string_view summary() const override { return "Tries every smaller value of a small bound or size"; }
  Traits traits() const override { return {.last_resort = true}; }

  void propose(const Material& material, Proposals& out) const override {
    constexpr std::int64_t most_values = 48;
    for (const Node* literal : material.syntax->all(Kind::literal)) {
      const std::int64_t value = integer_value(*literal).value_or(0);
      if (!is_bound_or_size(*literal)) continue;
      const std::int64_t stride = std::max<std::int64_t>(1, value / most_values);
      for (std::int64_t smaller = 3; smaller <= value - stride; smaller += stride)
        out.push_back(Edit::replace(literal->range, std::to_string(smaller)));
    }
  }
};

}  // namespace

const Pass& sweep_literals() {
  static const SweepLiterals pass;
  return pass;
}

}  // namespace cushrink
