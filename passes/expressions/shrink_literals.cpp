#include <bit>
#include <cmath>
#include <set>

#include "passes/expressions/operands.h"
#include "passes/pass.h"
#include "passes/phrase.h"
#include "source/literal.h"

namespace cushrink {
namespace {

std::vector<std::string> smaller_integers(const Node& literal, std::uint64_t value) {
  std::set<std::uint64_t> smaller = {0, 1, 2, value / 2};
  if (value <= 16) smaller.insert(value - 1);
  if (value > 255)
    smaller.insert({value & 0xff, value & 0xffff, std::bit_floor(value), value >> std::bit_width(value) / 2});
  std::vector<std::string> texts;
  for (const std::uint64_t number : smaller) {
    if (number < value && (number > 0 || takes_zero(literal))) texts.push_back(std::to_string(number));
  }
  // The same value, without a suffix and then only in decimal.
  if (value <= INT32_MAX) texts.push_back(std::to_string(value));
  if (literal.type.kind == Type::Kind::unsigned_integer) {
    for (const std::uint64_t number : {std::uint64_t{1}, value / 2, value}) {
      if (number <= value && (number > 0 || value == 0))
        texts.push_back(integer_literal(literal.type, static_cast<std::int64_t>(number)));
    }
  }
  return texts;
}

std::vector<std::string> smaller_floats(const Node& literal) {
  const double value = std::strtod(literal.value.c_str(), nullptr);
  const double unit = value > 0 ? std::pow(10, std::floor(std::log10(value))) : 1;
  const double rounded = std::round(value / unit) * unit;
  std::vector<std::string> texts = {"1", floating_literal(literal.type, rounded)};
  if (takes_zero(literal)) texts.insert(texts.begin(), "0");
  if (value >= 2 && value < INT32_MAX) texts.push_back(std::to_string(static_cast<int>(value)));
  return texts;
}

std::vector<std::string> smaller_literals(const Node& literal) {
  if (literal.type.kind == Type::Kind::array) {
    return literal.flags.needs_constant && literal.role != Role::initialiser ? std::vector<std::string>{}
                                                                             : std::vector<std::string>{"\"\""};
  }
  if (literal.value.empty()) return {};
  if (literal.type.kind == Type::Kind::floating) return smaller_floats(literal);
  return smaller_integers(literal, static_cast<std::uint64_t>(*integer_value(literal)));
}

class ShrinkLiterals final : public Pass {
 public:
  std::string_view name() const override { return "shrink-literals"; }
  std::string_view summary() const override { return "Makes a number smaller or shorter, and empties a string"; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* literal : material.syntax->all(Kind::literal)) {
      if (is_in_long_table(*literal)) continue;
      const std::string_view old_text = material.source.text(literal->range);
      std::set<std::string> seen = {std::string(old_text), ""};
      for (const std::string& text : smaller_literals(*literal)) {
        if (text.size() <= old_text.size() && seen.insert(text).second)
          out.push_back(Edit::replace(literal->range, text));
      }
    }
  }
};

}  // namespace

const Pass& shrink_literals() {
  static const ShrinkLiterals pass;
  return pass;
}

}  // namespace cushrink
