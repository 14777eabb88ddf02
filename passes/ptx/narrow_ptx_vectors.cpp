#include <fmt/format.h>

#include <algorithm>

#include "passes/ptx/change.h"
#include "passes/ptx/opcodes.h"
#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

std::vector<std::size_t> names_in(const Function& function, std::size_t index, const Operand& operand) {
  const auto name = function.name_in(index, operand);
  return name ? std::vector{*name} : std::vector<std::size_t>{};
}

class NarrowPtxVectors final : public FunctionPass {
 public:
  std::string_view name() const override { return "narrow-ptx-vectors"; }
  std::string_view summary() const override { return "Makes a PTX load or store of a vector move one element"; }

 private:
  void propose_in(const Function& function, Proposals& out) const override {
    for (const std::size_t index : function.instructions()) {
      const Statement& statement = function[index];
      if (!is(statement, {"ld", "st"}) || statement.operands.size() < 2) continue;
      const bool loads = statement.name() == "ld";
      const Operand& vector = statement.operands[loads ? 0 : 1];
      const Operand& address = statement.operands[loads ? 1 : 0];
      const auto type = source_type(statement);
      if (!type || address.name.empty() || vector.items.size() < 2) continue;
      const auto is_used = [&](const Operand& item) {
        const auto name = function.name_in(index, item);
        return name && !function.names()[*name].readers.empty();
      };
      if (loads && std::ranges::count_if(vector.items, is_used) != 1) continue;
      for (std::size_t element = 0; element < vector.items.size(); ++element) {
        const Operand& kept = vector.items[element];
        if (loads && !is_used(kept)) continue;
        const auto offset = static_cast<std::int64_t>(address.literal.bits + element * type->bytes());
        Change change(function);
        change.replace(index, statement.word, without_modifier(statement, fmt::format("v{}", vector.items.size())));
        change.replace(index, vector.text, kept.text,
                       loads ? std::vector<std::size_t>{} : names_in(function, index, kept));
        change.replace(index, address.text, address_text(address.name, offset), names_in(function, index, address));
        out.push_back(change.edit());
      }
    }
  }
};

}  // namespace

const Pass& narrow_ptx_vectors() {
  static const NarrowPtxVectors pass;
  return pass;
}

}  // namespace cushrink
