#include <array>

#include "passes/cuda/call_rules.h"
#include "passes/pass.h"

namespace cushrink {
namespace {

constexpr auto rules = std::to_array<CallRule>({
    {"atomicAdd", "@0 += $1"},
    {"atomicCAS", "@0 = $2"},
    {"atomic", "@0 = $1"},
    {"atomic", "@0"},
});

class RemoveAtomics final : public Pass {
 public:
  std::string_view name() const override { return "remove-atomics"; }
  std::string_view summary() const override { return "Replaces an atomic by a plain store or load"; }
  bool reads(Language language) const override { return language == Language::cuda; }

  void propose(const Material& material, Proposals& out) const override { apply_call_rules(material, rules, out); }
};

}  // namespace

const Pass& remove_atomics() {
  static const RemoveAtomics pass;
  return pass;
}

}  // namespace cushrink
