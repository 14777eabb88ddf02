#include <map>

#include "passes/ptx/change.h"
#include "passes/ptx/opcodes.h"
#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

class RemovePtxOpcodes final : public FunctionPass {
 public:
  std::string_view name() const override { return "remove-ptx-opcodes"; }
  std::string_view summary() const override {
    return "Removes all PTX instructions with one opcode that has an effect, such as the barriers";
  }

 private:
  void propose_in(const Function& function, Proposals& out) const override {
    std::map<std::string_view, std::vector<std::size_t>> alike;
    for (const std::size_t index : function.instructions()) {
      if (!function.is_pure(index) && !steers(function[index])) alike[function[index].word].push_back(index);
    }
    for (const auto& [opcode, instructions] : alike) {
      if (instructions.size() < 2) continue;
      Change change(function);
      for (const std::size_t index : instructions) change.remove(index);
      out.push_back(change.edit());
    }
  }
};

}  // namespace

const Pass& remove_ptx_opcodes() {
  static const RemovePtxOpcodes pass;
  return pass;
}

}  // namespace cushrink
