#include <fmt/format.h>

#include <ranges>

#include "passes/ptx/change.h"
#include "passes/ptx/opcodes.h"
#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

// PTX has no literals for floats of 16 bits or fewer.
std::vector<std::string_view> constants_of(emulator::Type type) {
  if (!type.is_float()) return {"0", "1"};
  if (type.bits == 32) return {"0f00000000", "0f3F800000"};
  if (type.bits == 64) return {"0d0000000000000000", "0d3FF0000000000000"};
  return {};
}

void replace_result(const Function& function, std::size_t index, Proposals& out) {
  const Statement& statement = function[index];
  const auto result = function.is_pure(index) ? function.name_in(index, statement.operands[0]) : std::nullopt;
  if (!result || (is(statement, {"mov"}) && statement.operands.back().kind == Operand::Kind::value)) return;
  const Name& name = function.names()[*result];
  if (name.bits == 0) return;
  for (const std::string_view constant : constants_of(*emulator::type_named(name.type.substr(1)))) {
    Change change(function);
    change.rewrite(index, fmt::format("{} {}, {};", move_opcode(name), name.text, constant), {});
    out.push_back(change.edit());
  }
}

void replace_source(const Function& function, std::size_t index, const Operand& source, Proposals& out) {
  const auto type = source_type(function[index]);
  const auto name = function.name_in(index, source);
  if (!type || (name && function.names()[*name].bits == 1)) return;
  for (const std::string_view constant : constants_of(*type)) {
    if (source.text == constant || (source.name.empty() && source.literal.bits == 0)) return;
    Change change(function);
    change.replace(index, source.text, constant);
    out.push_back(change.edit());
  }
}

void drop_offset(const Function& function, const Operand& address, Proposals& out) {
  if (address.name.empty() || !address.items.empty() || address.literal.bits == 0) return;
  out.push_back(Edit::replace(function.range(address.text), address_text(address.name, 0)));
}

class ReplacePtxOperands final : public FunctionPass {
 public:
  std::string_view name() const override { return "replace-ptx-operands"; }
  std::string_view summary() const override {
    return "Replaces an operand or a result of a PTX instruction by 0 or 1, or drops an offset";
  }

 private:
  void propose_in(const Function& function, Proposals& out) const override {
    for (const std::size_t index : function.instructions()) {
      const Statement& statement = function[index];
      if (steers(statement) || is(statement, {"call"})) continue;
      replace_result(function, index, out);
      for (const Operand& operand : statement.operands | std::views::drop(has_result(statement) ? 1 : 0)) {
        if (operand.kind == Operand::Kind::address) {
          drop_offset(function, operand, out);
        } else {
          for (const Operand& item : items_of(operand)) replace_source(function, index, item, out);
        }
      }
    }
  }
};

}  // namespace

const Pass& replace_ptx_operands() {
  static const ReplacePtxOperands pass;
  return pass;
}

}  // namespace cushrink
