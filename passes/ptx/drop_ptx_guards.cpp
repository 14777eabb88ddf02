
#include "passes/ptx/change.h"
#include "passes/ptx/opcodes.h"
#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

class DropPtxGuards final : public FunctionPass {
 public:
  std::string_view name() const override { return "drop-ptx-guards"; }
  std::string_view summary() const override {
    return "Makes a PTX instruction or branch run whatever its predicate says";
  }

 private:
  void propose_in(const Function& function, Proposals& out) const override {
    for (const std::size_t index : function.instructions()) {
      const Statement& statement = function[index];
      if (statement.guard.name.empty()) continue;
      // A loop would never end.
      if (branch_target(function, index).value_or(index) < index) continue;
      Change change(function);
      change.replace(index, function.up_to(statement.guard.text, statement.word), {});
      out.push_back(change.edit());
    }
  }
};

}  // namespace

const Pass& drop_ptx_guards() {
  static const DropPtxGuards pass;
  return pass;
}

}  // namespace cushrink
