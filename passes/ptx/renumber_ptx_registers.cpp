#include <fmt/format.h>

#include <map>

#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

// In the order in which they first appear. Families such as `%r<9>` that have no gaps stay as they are.
Edit renumbered(const Function& function) {
  std::map<const Operand*, std::uint64_t> counts;
  std::vector<std::uint64_t> numbers;
  numbers.reserve(function.names().size());
  for (const Name& name : function.names()) numbers.push_back(counts[name.declarator]++);
  const auto has_gaps = [&](const Operand* family) {
    return family != nullptr && counts[family] < family->literal.bits;
  };
  Edit edit;
  for (const auto& [family, count] : counts) {
    if (has_gaps(family))
      edit += Edit::replace(function.range(family->text), fmt::format("{}<{}>", family->name, count));
  }
  for (const std::size_t index : function.instructions()) {
    for (const Mention& mention : function.mentions(index)) {
      const Name& name = function.names()[mention.name];
      if (!has_gaps(name.declarator)) continue;
      edit += Edit::replace(function.range(mention.operand->name.substr(0, name.text.size())),
                            fmt::format("{}{}", name.declarator->name, numbers[mention.name]));
    }
  }
  return edit;
}

class RenumberPtxRegisters final : public FunctionPass {
 public:
  std::string_view name() const override { return "renumber-ptx-registers"; }
  std::string_view summary() const override {
    return "Numbers the registers of a PTX function from 0, and joins their declarations";
  }
  Traits traits() const override { return {.needs = Needs::tokens, .keeps_behaviour = true}; }

 private:
  void propose_in(const Function& function, Proposals& out) const override {
    out.push_back(renumbered(function));
    std::map<std::string_view, const Statement*> first_of_type;
    for (std::size_t index = 1; index < function.size(); ++index) {
      const Statement& statement = function[index];
      if (statement.kind == Statement::Kind::open) index = function.closing(index);
      if (statement.word != ".reg" || statement.qualifiers.size() != 1) continue;
      const auto [first, is_new] = first_of_type.try_emplace(statement.qualifiers[0], &statement);
      if (is_new) continue;
      const Range names{function.range(statement.operands.front().text).begin,
                        function.range(statement.operands.back().text).end};
      out.push_back(Edit::insert(function.range(first->second->operands.back().text).end, Snippet(", ") + names) +
                    removal_of(function.source, statement.text));
    }
  }
};

}  // namespace

const Pass& renumber_ptx_registers() {
  static const RenumberPtxRegisters pass;
  return pass;
}

}  // namespace cushrink
