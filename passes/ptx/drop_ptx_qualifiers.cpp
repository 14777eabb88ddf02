#include <algorithm>
#include <set>

#include "passes/ptx/opcodes.h"
#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

bool is_optional(std::string_view modifier) {
  static const std::set<std::string_view> optional = {"uni", "nc", "volatile", "weak", "ca",  "cg",   "cs",   "lu",
                                                      "cv",  "wb", "wt",       "ftz",  "sat", "relu", "trans"};
  return optional.contains(modifier) || modifier.starts_with("L1::") || modifier.starts_with("L2::");
}

Range with_blanks(const Function& function, std::string_view word) {
  const Range range = function.range(word);
  return {range.begin, static_cast<std::uint32_t>(function.source.text().find_first_not_of(" \t", range.end))};
}

// As in `st.global.b32 [%rd1 + 0], {%r1};`
Edit without_idle_punctuation(const Function& function, const Statement& statement) {
  Edit edit;
  for (const Operand& operand : statement.operands) {
    if (operand.kind == Operand::Kind::address) {
      const bool adds_nothing = operand.literal.bits == 0 && operand.text.find('+') != std::string_view::npos;
      if (adds_nothing && operand.items.empty())
        edit += Edit::replace(function.range(operand.text), address_text(operand.name, 0));
    } else if (operand.items.size() == 1 && is(statement, {"ld", "st"})) {
      edit += Edit::replace(function.range(operand.text), operand.items[0].text);
    }
  }
  return edit;
}

class DropPtxQualifiers final : public FunctionPass {
 public:
  std::string_view name() const override { return "drop-ptx-qualifiers"; }
  std::string_view summary() const override {
    return "Drops a PTX function's attributes and linkage, what describes a pointer, and optional modifiers";
  }

 private:
  void propose_in(const Function& function, Proposals& out) const override {
    const emulator::ListedFunction& listed = function.listed;
    for (const Statement& attribute : listed.attributes) out.push_back(removal_of(function.source, attribute.text));
    for (const std::string_view linkage : listed.linkage) out.push_back(Edit::remove(with_blanks(function, linkage)));
    for (const Statement& parameter : listed.parameters) {
      const auto pointer =
          std::ranges::find_if(parameter.qualifiers, [](auto word) { return word.starts_with(".ptr"); });
      if (pointer == parameter.qualifiers.end()) continue;
      out.push_back(Edit::remove(function.range(function.up_to(*pointer, parameter.operands[0].name))));
    }
    for (const std::size_t index : function.instructions()) {
      const Statement& statement = function[index];
      for (const std::string_view modifier : statement.modifiers()) {
        if (!is_optional(modifier)) continue;
        out.push_back(Edit::replace(function.range(statement.word), without_modifier(statement, modifier)));
      }
      out.push_back(without_idle_punctuation(function, statement));
    }
  }
};

}  // namespace

const Pass& drop_ptx_qualifiers() {
  static const DropPtxQualifiers pass;
  return pass;
}

}  // namespace cushrink
