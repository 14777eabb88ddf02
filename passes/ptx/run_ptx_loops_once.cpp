#include <algorithm>

#include "passes/ptx/change.h"
#include "passes/ptx/opcodes.h"
#include "passes/ptx/ptx_pass.h"

namespace cushrink {
namespace {

using namespace ptx;

constexpr std::size_t most_loops = 50;

// Nothing reads its results after it, other than the branch.
bool serves_only_the_next_turn(const Function& function, std::size_t index, std::size_t branch) {
  return function.is_pure(index) && std::ranges::all_of(function.mentions(index), [&](const Mention& mention) {
           const Name& name = function.names()[mention.name];
           const auto is_later = [&](std::size_t other) { return other > index && other != branch; };
           return mention.role != Mention::Role::result ||
                  (std::ranges::none_of(name.readers, is_later) && std::ranges::none_of(name.writers, is_later));
         });
}

class RunPtxLoopsOnce final : public FunctionPass {
 public:
  std::string_view name() const override { return "run-ptx-loops-once"; }
  std::string_view summary() const override {
    return "Removes the branch that closes a PTX loop, with the counters and pointers that it steps";
  }

 private:
  void propose_in(const Function& function, Proposals& out) const override {
    std::vector<std::size_t> closing = function.instructions();
    std::erase_if(closing, [&](std::size_t index) { return branch_target(function, index).value_or(index) >= index; });
    for (const std::size_t branch : spread_over(closing, most_loops)) {
      Change change(function);
      change.remove(branch);
      const std::size_t head = *branch_target(function, branch);
      for (const std::size_t index : function.instructions()) {
        if (index > head && index < branch && serves_only_the_next_turn(function, index, branch)) change.remove(index);
      }
      out.push_back(change.swept());
    }
  }
};

}  // namespace

const Pass& run_ptx_loops_once() {
  static const RunPtxLoopsOnce pass;
  return pass;
}

}  // namespace cushrink
