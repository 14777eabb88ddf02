#include <algorithm>
#include <set>

#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

// The other parameters keep their names, by which a launch finds their arguments.
class RemovePtxParameters final : public FunctionPass {
 public:
  std::string_view name() const override { return "remove-ptx-parameters"; }
  std::string_view summary() const override { return "Removes a parameter that a PTX kernel does not use"; }

 private:
  void propose_in(const Function& function, Proposals& out) const override {
    if (!function.listed.is_kernel) return;
    std::set<std::string_view> mentioned;
    for (const std::size_t index : function.instructions()) {
      for (const Operand& operand : function[index].operands) mentioned.insert(operand.name);
    }
    const std::vector<Statement>& parameters = function.listed.parameters;
    const auto is_used = [&](const Statement& parameter) { return mentioned.contains(parameter.operands[0].name); };
    const std::size_t kept = std::ranges::find_if(parameters, is_used) - parameters.begin();
    for (std::size_t i = parameters.size(); i-- > 0;) {
      if (!is_used(parameters[i])) out.push_back(removal_from_list(function.source, texts_of(parameters), i, kept));
    }
  }
};

}  // namespace

const Pass& remove_ptx_parameters() {
  static const RemovePtxParameters pass;
  return pass;
}

}  // namespace cushrink
