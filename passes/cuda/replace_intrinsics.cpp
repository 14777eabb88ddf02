#include <array>

#include "passes/cuda/call_rules.h"
#include "passes/pass.h"

namespace cushrink {
namespace {

constexpr auto rules = std::to_array<CallRule>({
    {"__ld", "@0"},
    {"__st", "@0 = $1"},
    {"__fadd_", "$0 + $1"},
    {"__dadd_", "$0 + $1"},
    {"__fsub_", "$0 - $1"},
    {"__dsub_", "$0 - $1"},
    {"__fmul_", "$0 * $1"},
    {"__dmul_", "$0 * $1"},
    {"__mul24", "$0 * $1"},
    {"__umul24", "$0 * $1"},
    {"__fdiv", "$0 / $1"},
    {"__ddiv_", "$0 / $1"},
    {"__frcp_", "1 / $0"},
    {"__fma", "$0 * $1 + $2"},
    {"fma", "$0 * $1 + $2"},
});

class ReplaceIntrinsics final : public Pass {
 public:
  std::string_view name() const override { return "replace-intrinsics"; }
  std::string_view summary() const override { return "Replaces an intrinsic by the operator that it stands for"; }
  bool reads(Language language) const override { return language == Language::cuda; }

  void propose(const Material& material, Proposals& out) const override { apply_call_rules(material, rules, out); }
};

}  // namespace

const Pass& replace_intrinsics() {
  static const ReplaceIntrinsics pass;
  return pass;
}

}  // namespace cushrink
