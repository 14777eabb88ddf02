#include <algorithm>
#include <map>
#include <set>

#include "passes/expressions/operands.h"
#include "passes/pass.h"
#include "passes/phrase.h"
#include "source/literal.h"

namespace cushrink {
namespace {

bool is_index(const Node& literal) {
  const Node& whole = with_parentheses(literal);
  return whole.role == Role::right && whole.parent->is(Kind::subscript);
}

Edit set_all(const Nodes& literals, std::int64_t value) {
  Edit edit;
  for (const Node* literal : literals) edit += Edit::replace(literal->range, std::to_string(value));
  return edit;
}

using ByValue = std::map<std::int64_t, Nodes>;

// The constant indices become 0, 1, 2... in their order, all at once or one value at a time.
void close_gaps(const ByValue& indices, Proposals& out) {
  Proposals each;
  Edit all;
  std::int64_t rank = 0;
  std::int64_t first_free = 0;
  for (const auto& [value, literals] : indices) {
    if (value == first_free) ++first_free;
    if (value > rank) all += set_all(literals, rank);
    if (value > first_free && literals.size() > 1) each.push_back(set_all(literals, first_free));
    ++rank;
  }
  if (!all.replacements.empty() && std::ranges::find(each, all) == each.end()) out.push_back(all);
  out.insert(out.end(), each.begin(), each.end());
}

// A size, or an index, is often written in several places that must agree: in a kernel and in `main`, say.
class ShrinkEqualLiterals final : public Pass {
 public:
  std::string_view name() const override { return "shrink-equal-literals"; }
  std::string_view summary() const override { return "Makes all numbers of one value smaller together"; }

  void propose(const Material& material, Proposals& out) const override {
    ByValue numbers;
    ByValue indices;
    for (const Node* literal : material.syntax->all(Kind::literal)) {
      const auto value = integer_value(*literal);
      if (!literal->type.is_integer() || !value || *value < 0 || is_in_long_table(*literal)) continue;
      numbers[*value].push_back(literal);
      if (is_index(*literal)) indices[*value].push_back(literal);
    }
    close_gaps(indices, out);
    for (const auto& [value, literals] : numbers) {
      if (literals.size() < 2) continue;
      // 4 and 8 are the sizes of one element.
      for (const std::int64_t smaller :
           std::set<std::int64_t>{1, 2, 4, 8, value / 2, value - std::max<std::int64_t>(1, value / 8)}) {
        if (smaller > 0 && smaller < value) out.push_back(set_all(literals, smaller));
      }
    }
  }
};

}  // namespace

const Pass& shrink_equal_literals() {
  static const ShrinkEqualLiterals pass;
  return pass;
}

}  // namespace cushrink
