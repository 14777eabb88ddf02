#include <array>

#include "passes/cuda/call_rules.h"
#include "passes/pass.h"

namespace cushrink {
namespace {

constexpr auto rules = std::to_array<CallRule>({
    {"__shfl", "$1"},
    {"__ballot_sync", "$1"},
    {"__any_sync", "$1"},
    {"__all_sync", "$1"},
    {"__reduce_", "$1"},
    {"__match_", "$0"},
    {"__activemask", "~0u"},
    {"shfl", "$0"},
});

class RemoveWarpCalls final : public Pass {
 public:
  std::string_view name() const override { return "remove-warp-calls"; }
  std::string_view summary() const override {
    return "Replaces a shuffle, a vote or a reduction by the thread's own value";
  }
  bool reads(Language language) const override { return language == Language::cuda; }

  void propose(const Material& material, Proposals& out) const override { apply_call_rules(material, rules, out); }
};

}  // namespace

const Pass& remove_warp_calls() {
  static const RemoveWarpCalls pass;
  return pass;
}

}  // namespace cushrink
