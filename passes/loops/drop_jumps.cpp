#include "passes/loops/counted_loop.h"
#include "passes/pass.h"

namespace cushrink {
namespace {

class DropJumps final : public Pass {
 public:
  std::string_view name() const override { return "drop-jumps"; }
  std::string_view summary() const override { return "Removes all of a loop's break and continue statements"; }

  void propose(const Material& material, Proposals& out) const override {
    for (const Node* loop : loops_of(*material.syntax)) {
      const Node* condition = loop->child(Role::condition);
      const bool can_end = loop->is({Kind::range_loop, Kind::do_loop}) || (condition && condition->value.empty());
      if (can_end && !loop->uses.empty()) out.push_back(without_jumps(*loop));
    }
  }
};

}  // namespace

const Pass& drop_jumps() {
  static const DropJumps pass;
  return pass;
}

}  // namespace cushrink
