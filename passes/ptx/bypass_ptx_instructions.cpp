#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "passes/ptx/change.h"
#include "passes/ptx/opcodes.h"
#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

// Whether the operand can stand wherever the result is read.
bool can_stand_in(const Function& function, const Name& result, const Name* operand) {
  if (result.writers.size() != 1) return false;
  if (operand != nullptr) return operand->type == result.type && operand->is_outermost;
  return result.bits != 1 && std::ranges::all_of(result.readers, [&](std::size_t reader) {
           return std::ranges::none_of(function.mentions(reader), [&](const Mention& mention) {
             return &function.names()[mention.name] == &result && mention.role != Mention::Role::source;
           });
         });
}

Edit bypass(const Function& function, std::size_t index, std::size_t result, const Operand& operand) {
  const Name& old = function.names()[result];
  const auto source = function.name_in(index, operand);
  const Name* const name = source ? &function.names()[*source] : nullptr;
  const bool is_move = is(function[index], {"mov"});
  if (name != nullptr ? name->bits != old.bits || source == result : !operand.name.empty() || !is_move) return {};
  const std::vector<std::size_t> reads = source ? std::vector{*source} : std::vector<std::size_t>{};
  Change change(function);
  if (can_stand_in(function, old, name)) {
    change.remove(index);
    for (const std::size_t reader : std::set(old.readers.begin(), old.readers.end())) {
      for (const Mention& mention : function.mentions(reader)) {
        if (mention.name == result) change.replace(reader, mention.operand->name, operand.text, reads);
      }
    }
  } else if (!is_move) {
    change.rewrite(index, fmt::format("{} {}, {};", move_opcode(old), old.text, operand.text), reads);
  }
  return change.edit();
}

class BypassPtxInstructions final : public FunctionPass {
 public:
  std::string_view name() const override { return "bypass-ptx-instructions"; }
  std::string_view summary() const override {
    return "Replaces the result of a PTX instruction by one of its operands";
  }

 private:
  void propose_in(const Function& function, Proposals& out) const override {
    for (const std::size_t index : function.instructions()) {
      const Statement& statement = function[index];
      const auto result = function.is_pure(index) ? function.name_in(index, statement.operands[0]) : std::nullopt;
      if (!result || function.names()[*result].bits == 0) continue;
      std::set<std::string_view> tried;
      for (const Operand& operand : statement.operands | std::views::drop(1)) {
        if (operand.kind != Operand::Kind::value || operand.negated || !tried.insert(operand.text).second) continue;
        out.push_back(bypass(function, index, *result, operand));
      }
    }
  }
};

}  // namespace

const Pass& bypass_ptx_instructions() {
  static const BypassPtxInstructions pass;
  return pass;
}

}  // namespace cushrink
