#include <algorithm>
#include <optional>

#include "passes/pass.h"
#include "source/asm_statement.h"
#include "source/neighbours.h"

namespace cushrink {
namespace {

using Operand = AsmStatement::Operand;

void make_assignments(const AsmStatement& statement, Proposals& out) {
  if (std::ranges::count(statement.operands, true, &Operand::is_output) != 1) return;
  for (const Operand& input : std::span(statement.operands).subspan(1)) {
    out.push_back(
        Edit::replace(statement.range, Snippet(statement.operands.front().expression) + " = " + input.expression));
  }
}

Edit remove_inside_literals(const Material& material, Range range) {
  Edit edit;
  for (const Token& literal :
       tokens_in(material.tokens, {token_before(material.tokens, range.begin).range.begin, range.end})) {
    if (literal.kind != Token::Kind::string) continue;
    edit += Edit::remove({std::max(range.begin, literal.range.begin + 1), std::min(range.end, literal.range.end - 1)});
  }
  return edit;
}

// An input that is still used gives way to a constant.
std::optional<Edit> remove_operand(const AsmStatement& statement, std::size_t index) {
  const std::vector<Operand>& operands = statement.operands;
  const Operand& operand = operands[index];
  if (operand.is_output && !operand.uses.empty()) return {};
  Range range = operand.range;
  if (index + 1 < operands.size() && operands[index + 1].is_output == operand.is_output) {
    range.end = operands[index + 1].range.begin;
  } else if (index > 0 && operands[index - 1].is_output == operand.is_output) {
    range.begin = operands[index - 1].range.end;
  }
  Edit edit = Edit::remove(range);
  const bool is_float = operand.constraint == "f" || operand.constraint == "d";
  for (const Range use : operand.uses) edit += Edit::replace(use, is_float ? "1.0" : "1");
  for (std::size_t later = index + 1; later < operands.size(); later++) {
    for (const Range use : operands[later].uses) edit += Edit::replace(use, "%" + std::to_string(later - 1));
  }
  return edit;
}

void join_literals(const Material& material, const AsmStatement& statement, Proposals& out) {
  const std::span<const Token> literals = tokens_in(material.tokens, statement.text);
  for (std::size_t i = 1; i < literals.size(); i++) {
    if (literals[i - 1].kind != Token::Kind::string || literals[i].kind != Token::Kind::string) continue;
    out.push_back(Edit::replace({literals[i - 1].range.end - 1, literals[i].range.begin + 1}, " "));
  }
}

class ReduceInlinePtx final : public Pass {
 public:
  std::string_view name() const override { return "reduce-inline-ptx"; }
  std::string_view summary() const override {
    return "Removes an asm statement's instructions and operands, or makes it an assignment";
  }
  Traits traits() const override { return {.needs = Needs::tokens}; }
  bool reads(Language language) const override { return language == Language::cuda; }

  void propose(const Material& material, Proposals& out) const override {
    for (const AsmStatement& statement : read_asm_statements(material.tokens)) {
      make_assignments(statement, out);
      for (const AsmStatement::Instruction& instruction : statement.code) {
        if (statement.code.size() > 1) out.push_back(remove_inside_literals(material, instruction.range));
      }
      for (std::size_t i = 0; i < statement.operands.size(); i++) {
        if (const auto edit = remove_operand(statement, i)) out.push_back(*edit);
      }
      if (statement.colons > 0) {
        const std::uint32_t end = statement.operands.empty() ? statement.text.end : statement.operands.back().range.end;
        if (end < statement.end) out.push_back(Edit::remove({end, statement.end}));
      }
      join_literals(material, statement, out);
    }
  }
};

}  // namespace

const Pass& reduce_inline_ptx() {
  static const ReduceInlinePtx pass;
  return pass;
}

}  // namespace cushrink
