
#include "passes/ptx/change.h"
#include "passes/ptx/opcodes.h"
#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

class RemovePtxBlocks final : public FunctionPass {
 public:
  std::string_view name() const override { return "remove-ptx-blocks"; }
  std::string_view summary() const override {
    return "Empties a basic block of a PTX function, or removes a pair of braces with what it holds";
  }

 private:
  void propose_in(const Function& function, Proposals& out) const override {
    // Labels and declarations stay, since the rest of the function may name them.
    std::vector<std::vector<std::size_t>> blocks(1);
    for (std::size_t index = 1; index < function.size(); ++index) {
      const Statement& statement = function[index];
      if (statement.kind == Statement::Kind::instruction) blocks.back().push_back(index);
      if (statement.kind == Statement::Kind::label || is(statement, {"bra", "brx"})) blocks.emplace_back();
      if (statement.kind != Statement::Kind::open) continue;
      const std::string_view close = function[function.closing(index)].text;
      out.push_back(removal_of(function.source, function.through(statement.text, close)));
    }
    for (const std::vector<std::size_t>& block : blocks) {
      Change change(function);
      for (const std::size_t index : block) change.remove(index);
      out.push_back(change.edit());
    }
  }
};

}  // namespace

const Pass& remove_ptx_blocks() {
  static const RemovePtxBlocks pass;
  return pass;
}

}  // namespace cushrink
