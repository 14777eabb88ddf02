
#include "passes/ptx/change.h"
#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

class RemovePtxInstructions final : public FunctionPass {
 public:
  std::string_view name() const override { return "remove-ptx-instructions"; }
  std::string_view summary() const override {
    return "Removes an instruction, a label or a declaration of a PTX function";
  }

 private:
  void propose_in(const Function& function, Proposals& out) const override {
    // Uses follow their labels and declarations more often than not.
    for (std::size_t index = function.size(); index-- > 0;) {
      const Statement& statement = function[index];
      if (statement.kind == Statement::Kind::open || statement.kind == Statement::Kind::close) continue;
      const bool is_label = statement.kind == Statement::Kind::label;
      if (is_label && !function.names()[function.label_at(index)].readers.empty()) continue;
      Change change(function);
      change.remove(index);
      const Edit alone = removal_of(function.source, statement.text);
      // A compiler may crash on an instruction whose result is not used.
      if (Edit with_operands = change.edit(); !function.is_pure(index) && with_operands != alone)
        out.push_back(std::move(with_operands));
      out.push_back(alone);
    }
  }
};

}  // namespace

const Pass& remove_ptx_instructions() {
  static const RemovePtxInstructions pass;
  return pass;
}

}  // namespace cushrink
